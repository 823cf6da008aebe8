import { decideClockStep } from '#domain/deployment/decide/clock-step';
import type { DeploymentFact } from '#domain/deployment/facts';
import type { DeploymentState } from '#domain/deployment/state';
import type { Position } from '#domain/events/envelope';
import { deploymentStream } from '#domain/events/streams';
import { isFuture, notBefore, type Instant } from '#domain/time';
import { VersionConflict, type EventLog } from '#events/event-log';
import { CLOCK_ORIGIN, PROCESS_CLOCK, type Clock } from '../clock.js';
import { appendDecision, retryOnConflict, type Decision, type Origin, type Receipt } from './append-facts.js';
import { DeploymentStates, UnfoldableStream, type SavedStates } from './deployment-states.js';
import { recall, type OldRevision } from './recall.js';
import { Turns } from './turns.js';

const DEPLOYMENTS_PER_ROUND = 500;

/** Synchronous, and it may run again. It must neither change nor keep the state. */
export type Decide<Result> = (state: DeploymentState, now: Instant) => Decision<DeploymentFact, Result>;

export interface BatchReceipt {
  cursor: Position | null;
  appended: number;
}

/** The one write path for deployments: load, decide, append, retry. */
export class DeploymentCommands {
  private readonly states: DeploymentStates;
  private readonly turns = new Turns();

  constructor(
    private readonly log: EventLog,
    private readonly saved: SavedStates,
    private readonly clock: Clock = PROCESS_CLOCK,
  ) {
    this.states = new DeploymentStates(log, saved);
  }

  decide<Result>(
    id: string,
    origin: Origin,
    decide: Decide<Result>,
    wanted?: OldRevision,
  ): Promise<Receipt<Result>> {
    return this.turns.take(id, () =>
      retryOnConflict(async () => {
        const state = (await this.states.load([id])).get(id);
        if (!state || state instanceof UnfoldableStream) throw state ?? new Error(`${id} was not loaded`);
        if (!wanted) return this.commit(state, origin, decide);
        const { version } = state;
        const recalled = await recall(this.log, this.saved, state, wanted);
        // Another load has moved it on meanwhile.
        if (state.version !== version) throw new VersionConflict(deploymentStream(id));
        return this.commit(recalled, origin, decide);
      }),
    );
  }

  /**
   * One decision for each deployment, in few round trips. A stream that cannot be folded must not hold up the rest,
   * so it is named in `unfoldable`, and the caller answers for it.
   */
  async decideEach(
    ids: Iterable<string>,
    origin: Origin,
    decide: (state: DeploymentState, now: Instant) => DeploymentFact[],
    { keep = true } = {},
  ): Promise<BatchReceipt & { unfoldable: string[] }> {
    const total: BatchReceipt = { cursor: null, appended: 0 };
    const unfoldable: string[] = [];
    const all = [...ids];
    for (let start = 0; start < all.length; start += DEPLOYMENTS_PER_ROUND) {
      const pending = new Set(all.slice(start, start + DEPLOYMENTS_PER_ROUND));
      await retryOnConflict(async () => {
        const states = await this.states.load([...pending], keep);
        const outcomes = await Promise.allSettled(
          [...states].map(async ([id, state]) => {
            if (state instanceof UnfoldableStream) unfoldable.push(id);
            else {
              addTo(
                total,
                await this.commit(state, origin, (s, now) => ({ facts: decide(s, now), result: null })),
              );
            }
            pending.delete(id);
          }),
        );
        const errors = outcomes.flatMap((outcome) =>
          outcome.status === 'rejected' ? [outcome.reason as Error] : [],
        );
        const worst = errors.find((error) => !(error instanceof VersionConflict)) ?? errors[0];
        if (worst) throw worst;
      });
    }
    return { ...total, unfoldable };
  }

  candidates(cluster: string): Promise<Set<string>> {
    return this.states.candidates(cluster);
  }

  private async commit<Result>(
    state: DeploymentState,
    origin: Origin,
    decide: Decide<Result>,
  ): Promise<Receipt<Result>> {
    const now = notBefore(state.lastRecordedAt, this.clock.now());
    const end = { stream: deploymentStream(state.id), version: state.version, now };
    const facts = decideClockStep(state, now, this.clock.skippedMs(state.lastRecordedAt, now));
    // A request that was under way while the clock was set back bears the old time, which must pass no deadline.
    const dated = isFuture(origin.occurredAt ?? 0, now) ? { ...origin, occurredAt: 0 } : origin;
    if (facts.length === 0) return appendDecision(this.log, end, decide(state, now), dated);
    await appendDecision(this.log, end, { facts, result: null }, CLOCK_ORIGIN);
    // The state is now behind its stream, just as after another writer.
    throw new VersionConflict(end.stream);
  }
}

export function addTo(total: BatchReceipt, { cursor, appended }: BatchReceipt): BatchReceipt {
  total.appended += appended;
  if (cursor !== null && (total.cursor === null || cursor > total.cursor)) total.cursor = cursor;
  return total;
}
