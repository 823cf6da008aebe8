import type { DeploymentFact } from '#domain/deployment/facts';
import type { DeploymentState } from '#domain/deployment/state';
import type { Position } from '#domain/events/envelope';
import { deploymentStream } from '#domain/events/streams';
import type { Instant } from '#domain/time';
import { type EventLog, VersionConflict } from '#events/event-log';
import { appendDecision, type Decision, type Origin, type Receipt, retryOnConflict } from './append-facts.js';
import { DeploymentStates, type SavedStates, UnfoldableStream } from './deployment-states.js';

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
  private readonly turns = new Map<string, Promise<unknown>>();

  constructor(
    private readonly log: EventLog,
    saved: SavedStates,
  ) {
    this.states = new DeploymentStates(log, saved);
  }

  decide<Result>(id: string, origin: Origin, decide: Decide<Result>): Promise<Receipt<Result>> {
    return this.inTurn(id, () =>
      retryOnConflict(async () => {
        const state = (await this.states.load([id])).get(id);
        if (!state || state instanceof UnfoldableStream) throw state ?? new Error(`${id} was not loaded`);
        return this.commit(state, origin, decide);
      }),
    );
  }

  /**
   * One decision for each deployment, in few round trips. A stream that cannot be folded is passed over:
   * the projector shows it as `UNKNOWN`, and it must not hold up the rest.
   */
  async decideEach(
    ids: Iterable<string>,
    origin: Origin,
    decide: (state: DeploymentState, now: Instant) => DeploymentFact[],
  ): Promise<BatchReceipt> {
    const total: BatchReceipt = { cursor: null, appended: 0 };
    const all = [...ids];
    for (let start = 0; start < all.length; start += DEPLOYMENTS_PER_ROUND) {
      const pending = new Set(all.slice(start, start + DEPLOYMENTS_PER_ROUND));
      await retryOnConflict(async () => {
        const states = await this.states.load([...pending]);
        const outcomes = await Promise.allSettled(
          [...states].map(async ([id, state]) => {
            if (!(state instanceof UnfoldableStream)) {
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
    return total;
  }

  candidates(cluster: string): Promise<Set<string>> {
    return this.states.candidates(cluster);
  }

  private async commit<Result>(
    state: DeploymentState,
    origin: Origin,
    decide: Decide<Result>,
  ): Promise<Receipt<Result>> {
    const now = Math.max(Date.now(), state.lastRecordedAt);
    const end = { stream: deploymentStream(state.id), version: state.version, now };
    try {
      return await appendDecision(this.log, end, decide(state, now), origin);
    } catch (error) {
      // After a restore the cached state can be ahead of the log, and would conflict for ever.
      if (error instanceof VersionConflict) this.states.forget(state.id);
      throw error;
    }
  }

  /** Callers in one process take turns at a stream, as racing there would only waste appends. */
  private inTurn<T>(id: string, work: () => Promise<T>): Promise<T> {
    const turn = (this.turns.get(id) ?? Promise.resolve()).then(work, work);
    this.turns.set(id, turn);
    return turn.finally(() => {
      if (this.turns.get(id) === turn) this.turns.delete(id);
    });
  }
}

export function addTo(total: BatchReceipt, { cursor, appended }: BatchReceipt): BatchReceipt {
  total.appended += appended;
  if (cursor !== null && (total.cursor === null || cursor > total.cursor)) total.cursor = cursor;
  return total;
}
