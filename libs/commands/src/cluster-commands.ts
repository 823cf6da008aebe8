import { type ConfirmationContext, decideConfirmation } from '#domain/cluster/decide';
import type { ClusterFact, ViewConfirmed } from '#domain/cluster/facts';
import { type ClusterState, emptyCluster, evolveCluster } from '#domain/cluster/state';
import type { RecordedEvent } from '#domain/events/envelope';
import { clusterStream, confirmationStream } from '#domain/events/streams';
import type { Instant } from '#domain/time';
import type { EventLog } from '#events/event-log';
import { appendDecision, type Decision, type Origin, type Receipt, retryOnConflict } from './append-facts.js';

/** The write path for clusters. Their streams are short, so their state comes from the log alone. */
export class ClusterCommands {
  private readonly cache = new Map<string, ClusterState>();

  constructor(
    private readonly log: EventLog,
    private readonly staleAfterMs: number,
  ) {}

  async load(name: string): Promise<ClusterState> {
    const stream = clusterStream(name);
    const known = this.cache.get(name);
    const last = await this.log.readLast(stream);
    if (known && known.version === last?.version && known.lastRecordedAt === last.recordedAt) return known;

    // Folding from the start also copes with a log that was restored under a running server.
    const state = emptyCluster(name);
    const events = (await this.log.readStreams([{ stream, afterVersion: 0 }])).get(stream) ?? [];
    for (const event of events) evolveCluster(state, event as RecordedEvent<ClusterFact>);
    if (state.version > 0) this.cache.set(name, state);
    return state;
  }

  decide<Result>(
    name: string,
    origin: Origin,
    decide: (state: ClusterState, now: Instant) => Decision<ClusterFact, Result>,
  ): Promise<Receipt<Result>> {
    return retryOnConflict(async () => {
      const state = await this.load(name);
      const now = Math.max(Date.now(), state.lastRecordedAt);
      return appendDecision(
        this.log,
        { stream: clusterStream(name), version: state.version, now },
        decide(state, now),
        origin,
      );
    });
  }

  /** For decisions that depend on how long the cluster has been silent. */
  async decideOnSilence(
    name: string,
    origin: Origin,
    decide: (state: ClusterState, context: ConfirmationContext) => ClusterFact[],
  ): Promise<Receipt<{ last: RecordedEvent<ViewConfirmed> | null; now: Instant }>> {
    const last = (await this.log.readLast(confirmationStream(name))) as RecordedEvent<ViewConfirmed> | null;
    return this.decide(name, origin, (state, now) => ({
      facts: decide(state, { lastViewAt: last?.data.viewAt ?? null, now, staleAfterMs: this.staleAfterMs }),
      result: { last, now },
    }));
  }

  confirm(name: string, data: ViewConfirmed['data'], origin: Origin): Promise<Receipt<void>> {
    return retryOnConflict(async () => {
      const { result } = await this.decideOnSilence(name, origin, (state, context) =>
        decideConfirmation(state, data.epoch, context),
      );
      const { last, now } = result;
      const repeated = last !== null && last.data.epoch === data.epoch && last.data.viewAt >= data.viewAt;
      const facts: ViewConfirmed[] = repeated ? [] : [{ type: 'ViewConfirmed', data }];
      const end = {
        stream: confirmationStream(name),
        version: last?.version ?? 0,
        now: Math.max(now, last?.recordedAt ?? 0),
      };
      return appendDecision(this.log, end, { facts, result: undefined }, origin);
    });
  }
}
