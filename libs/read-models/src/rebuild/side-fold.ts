import type { Database, Sql } from '#database/database';
import { CandorError } from '#domain/errors';
import type { Fact, Position } from '#domain/events/envelope';
import { RETENTION_STREAM, writtenTrim } from '#domain/events/trims';
import type { Instant } from '#domain/time';
import { asKept } from '#engine/baselines/restarts';
import { CheckpointMoved, StatusFold } from '#engine/fold/status-fold';
import type { Checkpoint } from '#engine/read-models';
import type { EventLog } from '#events/event-log';
import { claimCheckpoint, readCheckpoint } from '../statuses/checkpoint.js';
import { sqlFoldTarget } from '../statuses/sql-read-models.js';

/** No such table, and no such schema: whoever took the schema over has renamed or dropped it. */
const SCHEMA_GONE = ['42P01', '3F000'];

export interface Storage {
  database: Database;
  log: EventLog;
}

export interface Unfoldable {
  stream: string;
  eventId: string;
  error: string;
}

export interface FoldOptions {
  signal?: AbortSignal;
  /** `through` is the time in the log that the fold has reached. */
  onProgress?: (events: number, through: Instant) => void;
}

/** Folds the log into a schema beside the live one. It notifies nobody. */
export class SideFold {
  events = 0;
  readonly unfoldable: Unfoldable[] = [];

  private constructor(
    private readonly schema: string,
    private readonly options: FoldOptions,
    public checkpoint: Checkpoint,
    /** As it was when the schema began to hold back deletions. It tells which baselines count. */
    readonly lastOfRetention: Fact | null,
  ) {}

  /** Fences out any other process that is filling this schema. */
  static async claim(
    { database: sql, log }: Storage,
    schema: string,
    options: FoldOptions,
  ): Promise<SideFold> {
    const { writer } = await readCheckpoint(sql, schema);
    const checkpoint = await claimCheckpoint(sql, Math.max(writer + 1, Date.now()), schema);
    if (!checkpoint) throw takenOver();
    return new SideFold(schema, options, checkpoint, await log.readLast(RETENTION_STREAM));
  }

  /** To the head of the log, or no further than `until`. */
  async fold(sql: Sql, log: EventLog, until?: Position | null): Promise<void> {
    const { signal, onProgress } = this.options;
    const kept = asKept(log, writtenTrim(this.lastOfRetention));
    const readAll: EventLog['readAll'] = async (after, limit) => {
      const events = await log.readAll(after, limit);
      return kept(until === undefined ? events : events.filter(({ position }) => position <= (until ?? '')));
    };
    try {
      const fold = await StatusFold.open({
        target: sqlFoldTarget(sql, this.schema),
        log: { readAll },
        checkpoint: this.checkpoint,
        onUnfoldable: ({ stream, id }, { message }) =>
          this.unfoldable.push({ stream, eventId: id, error: message }),
        onCommit: (checkpoint, events) => {
          this.checkpoint = checkpoint;
          this.events += events;
          onProgress?.(this.events, checkpoint.projectedThrough);
        },
      });
      await fold.catchUp({ signal });
    } catch (error) {
      asTakenOver(error);
    }
    signal?.throwIfAborted();
  }
}

export function takenOver(): CandorError {
  return new CandorError(
    'CONFLICT',
    'The same job was started elsewhere and has taken over. Let that one finish.',
    { reason: 'TAKEN_OVER' },
  );
}

export function asTakenOver(error: unknown): never {
  const gone = SCHEMA_GONE.includes((error as { code?: string }).code ?? '');
  throw gone || error instanceof CheckpointMoved ? takenOver() : error;
}
