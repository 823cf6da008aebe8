import { setImmediate as nextTurn } from 'node:timers/promises';
import type { ProjectedCluster } from '#domain/cluster/projected-cluster';
import type { Position, RecordedEvent } from '#domain/events/envelope';
import { isLasting } from '#domain/events/streams';
import { RULES_VERSION } from '#domain/status/rules-version';
import { isFuture, type Instant } from '#domain/time';
import type { EventLog } from '#events/event-log';
import { PROCESS_CLOCK, type Clock } from '../clock.js';
import type { Checkpoint, FoldTarget } from '../read-models.js';
import { Folder } from './folder.js';
import { noChanges } from './rows.js';

export const BATCH_EVENTS = 1000;

/** Another projector took over, a rebuild replaced the read models, or the log lost events. Open the fold again. */
export class CheckpointMoved extends Error {
  override readonly name = 'CheckpointMoved';
}

export interface StatusFoldOptions {
  target: FoldTarget;
  log: Pick<EventLog, 'readAll'>;
  /** With this projector as its writer. */
  checkpoint: Checkpoint;
  clock?: Clock;
  batchEvents?: number;
  onUnfoldable?: (event: RecordedEvent, error: Error) => void;
  onCommit?: (checkpoint: Checkpoint, events: number) => void;
}

interface CatchUpOptions {
  signal?: AbortSignal;
  refreshBefore?: Instant;
  /** The checkpoint's time is of a wrong clock, and is to be replaced. */
  clockSetBack?: boolean;
}

interface Batch {
  events: RecordedEvent[];
  /** The log held nothing else before this instant. */
  through: Instant;
}

/** Keeps one set of read models up with the log. After any error its memory is ahead of the rows: discard it. */
export class StatusFold {
  private committed: Checkpoint;
  /** Of the events that this fold has folded since the clock was last set back. */
  latestRecordedAt: Instant = 0;

  private constructor(
    private readonly options: StatusFoldOptions,
    private readonly folder: Folder,
  ) {
    this.committed = options.checkpoint;
  }

  static async open(options: StatusFoldOptions): Promise<StatusFold> {
    const { target, onUnfoldable = () => undefined } = options;
    const projectedClusters = await target.projectedClusters();
    const openMembers = await target.openMembers();
    return new StatusFold(
      options,
      new Folder({ projectedClusters, openMembers, onUnfoldable, load: (ids) => target.load(ids) }),
    );
  }

  get checkpoint(): Checkpoint {
    return this.committed;
  }

  get projectedClusters(): ReadonlyMap<string, ProjectedCluster> {
    return this.folder.projectedClusters;
  }

  /** Throws if another projector has taken over since the last commit. */
  async requireWriter(): Promise<void> {
    const { writer } = await this.options.target.checkpoint();
    if (writer !== this.committed.writer) throw new CheckpointMoved();
  }

  /**
   * Projects until the head of the log, reading, folding and writing successive batches at the same time.
   * With nothing to project, it records that the read models are current, if they last said so before `refreshBefore`.
   */
  async catchUp({ signal, refreshBefore = 0, clockSetBack }: CatchUpOptions = {}): Promise<void> {
    const { target, batchEvents = BATCH_EVENTS } = this.options;
    if (clockSetBack) this.latestRecordedAt = 0;
    let writing = Promise.resolve();
    let from = clockSetBack ? { ...this.committed, projectedThrough: 0 } : this.committed;
    let reading: Promise<Batch> | null = this.read(from.position);
    try {
      while (reading) {
        const batch: Batch = await reading;
        const last = batch.events.at(-1);
        const more = last && batch.events.length === batchEvents && !signal?.aborted;
        reading = more ? handled(this.read(last.position)) : null;
        if (!last && from.projectedThrough >= refreshBefore) break;
        // Lets the queries go out, so that the database works while we fold.
        if (more) await nextTurn();
        const changes = last ? await this.folder.fold(batch.events) : noChanges();
        for (const { recordedAt } of batch.events)
          this.latestRecordedAt = Math.max(this.latestRecordedAt, recordedAt);
        const to = checkpointAfter(from, batch);
        const write = target.prepare({ from, to, changes, lastRead: last });
        await writing;
        writing = handled(this.commit(write, to, batch.events.length));
        from = to;
      }
    } finally {
      await writing;
    }
  }

  private async read(after: Position | null): Promise<Batch> {
    const { log, clock = PROCESS_CLOCK, batchEvents = BATCH_EVENTS } = this.options;
    const startedAt = clock.now();
    const events = await log.readAll(after, batchEvents);
    const cut = events.length === batchEvents ? events.at(-1) : undefined;
    // An event from before the clock was set back does not tell how far the log was read.
    if (cut && isFuture(cut.recordedAt, startedAt)) return { events, through: 0 };
    return { events, through: Math.min(startedAt, cut?.recordedAt ?? Infinity) };
  }

  private async commit(write: () => Promise<boolean>, to: Checkpoint, events: number): Promise<void> {
    if (!(await write())) throw new CheckpointMoved();
    this.committed = to;
    this.options.onCommit?.(to, events);
  }
}

function checkpointAfter(from: Checkpoint, { events, through }: Batch): Checkpoint {
  const lasting = events.findLast(({ stream }) => isLasting(stream));
  return {
    position: events.at(-1)?.position ?? from.position,
    anchor: lasting ? { id: lasting.id, stream: lasting.stream, version: lasting.version } : from.anchor,
    projectedThrough: Math.max(from.projectedThrough, through),
    rulesVersion: RULES_VERSION,
    writer: from.writer,
  };
}

/** A promise that is awaited only later must not count as unhandled if it rejects first. */
function handled<T>(promise: Promise<T>): Promise<T> {
  promise.catch(() => undefined);
  return promise;
}
