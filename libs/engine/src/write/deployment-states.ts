import { LRUCache } from 'lru-cache';
import { evolve } from '#domain/deployment/evolve';
import { emptyDeployment, type DeploymentState } from '#domain/deployment/state';
import { CandorError } from '#domain/errors';
import type { RecordedEvent } from '#domain/events/envelope';
import { deploymentStream, parseStream } from '#domain/events/streams';
import type { EventLog } from '#events/event-log';
import { readBaselines, stateOfBaseline } from '../baselines/baseline.js';
import type { ReadModels } from '../read-models.js';

/** In pods and revisions, with a few more for each deployment. It keeps a cache near 60 MB. */
export const CACHE_CAPACITY = 40_000;
const SCAN_PAGE_EVENTS = 2000;

export type SavedStates = Pick<ReadModels, 'load' | 'listed' | 'recall'>;

export class UnfoldableStream extends CandorError {
  constructor(
    readonly deploymentId: string,
    override readonly cause: unknown,
  ) {
    super('CONFLICT', `This release cannot read the events of ${deploymentId}. Run: candor log verify`, {
      reason: 'PROJECTION_FAILED',
    });
  }
}

/** A state's share of `CACHE_CAPACITY`. Even the largest fits, as it is the dearest to load. */
export function weightOf(state: DeploymentState): number {
  return Math.min(CACHE_CAPACITY / 2, 4 + state.runtime.pods.size + state.revisions.size);
}

/** The true state of deployments: what was saved, plus the events after it. */
export class DeploymentStates {
  private readonly cache = new LRUCache<string, DeploymentState>({
    maxSize: CACHE_CAPACITY,
    sizeCalculation: weightOf,
  });

  constructor(
    private readonly log: EventLog,
    private readonly saved: SavedStates,
  ) {}

  /** Later loads move the same objects on, so use them before the next `await`. Without `keep`, none enters the cache. */
  async load(ids: string[], keep = true): Promise<Map<string, DeploymentState | UnfoldableStream>> {
    const cached = new Map(ids.map((id) => [id, this.cache.get(id)]));
    const missing = ids.filter((id) => !cached.get(id));
    const saved = missing.length > 0 ? await this.saved.load(missing) : undefined;
    const states = await this.catchUpAll(
      ids.map((id) => cached.get(id) ?? saved?.get(id)?.state ?? emptyDeployment(id)),
    );
    for (const [id, state] of states) {
      // Setting it anew makes the cache weigh it again.
      const wasKept = this.cache.delete(id);
      if ((keep || wasKept) && !(state instanceof UnfoldableStream) && state.version > 0)
        this.cache.set(id, state);
    }
    return states;
  }

  /** Every deployment of a cluster that may still be listed, however far the projector lags. */
  async candidates(cluster: string): Promise<Set<string>> {
    const listed = await this.saved.listed(cluster);
    const ids = new Set(listed.ids);
    const prefix = deploymentStream(`${cluster}/`);
    for (let after = listed.position; ;) {
      const events = await this.log.readAll(after, SCAN_PAGE_EVENTS);
      for (const { stream, position } of events) {
        if (stream.startsWith(prefix)) ids.add(parseStream(stream).subject);
        after = position;
      }
      if (events.length < SCAN_PAGE_EVENTS) return ids;
    }
  }

  /** Each state's own last event is read again: a log that was restored or trimmed may no longer hold it. */
  private async catchUpAll(
    states: DeploymentState[],
  ): Promise<Map<string, DeploymentState | UnfoldableStream>> {
    const starts = states.map((state) => ({ state, version: state.version, lastEventId: state.lastEventId }));
    const tails = await this.log.readStreams(
      states.map(({ id, version }) => ({
        stream: deploymentStream(id),
        afterVersion: Math.max(0, version - 1),
      })),
    );
    const tailOf = ({ id }: DeploymentState): RecordedEvent[] => tails.get(deploymentStream(id)) ?? [];
    const lost = starts
      .filter(({ state, version, lastEventId }) => version > 0 && tailOf(state)[0]?.id !== lastEventId)
      .map(({ state }) => state.id);
    for (const id of lost) this.cache.delete(id);
    const refolded = lost.length > 0 ? await this.catchUpAll(lost.map(emptyDeployment)) : undefined;
    // Even a stream that begins at version 1 may have been trimmed, and then imported.
    const unsaved = states.filter((state) => state.version === 0 && tailOf(state).length > 0);
    const baselines = await readBaselines(
      this.log,
      unsaved.map(({ id }) => deploymentStream(id)),
    );
    const startOf = (state: DeploymentState): DeploymentState => {
      const baseline = baselines.get(deploymentStream(state.id));
      return baseline?.deployment ? stateOfBaseline(baseline.deployment, baseline.rulesVersion) : state;
    };
    return new Map(
      states.map((state) => [
        state.id,
        refolded?.get(state.id) ?? this.catchUp(startOf(state), tailOf(state)),
      ]),
    );
  }

  private catchUp(state: DeploymentState, tail: RecordedEvent[]): DeploymentState | UnfoldableStream {
    try {
      // A load that ran beside this one may have folded part of the tail already.
      for (const event of tail) {
        if (event.version > state.version) evolve(state, event);
      }
    } catch (cause) {
      this.cache.delete(state.id);
      return new UnfoldableStream(state.id, cause);
    }
    return state;
  }
}
