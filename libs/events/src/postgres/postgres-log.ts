import { randomUUID } from 'node:crypto';
import type { Position, RecordedEvent } from '#domain/events/envelope';
import { SharedReads } from '#timing/shared-reads';
import { encodeAppend, type EncodedAppend } from '../codec/encode-append.js';
import { toCount, toPosition } from '../counted-position.js';
import type { Append, Appended, EventLog, StreamTail } from '../event-log.js';
import { holdsBefore } from '../packs/packed-table.js';
import { unpack } from '../packs/write-packs.js';
import { settleRefusal } from '../settle-refusal.js';
import { EVENT_COLUMNS, fromRow, toLine, type EventRow, type Queryable } from './event-rows.js';
import { GroupCommit, type Outcome } from './group-commit.js';
import { EVENTS, SELECT_ALL, SELECT_STREAM, SELECT_TAILS } from './packed-events.js';

const TRUNCATE_BATCH_EVENTS = 10_000;

export interface LogDatabase extends Queryable {
  /** Absent in a transaction, which has no use for hints. */
  listen?(channel: string, listener: (sender?: string) => void): () => void;
}

/** Positions come from one counter row, locked until commit, so they are dense and in commit order. */
export class PostgresLog implements EventLog {
  private readonly sender = randomUUID();
  private readonly groups = new GroupCommit((appends) => this.commit(appends));
  private readonly tails = new SharedReads((tails: StreamTail[]) => this.selectTails(tails));
  private readonly lastEvents = new SharedReads((streams: string[]) => this.selectLast(streams));
  private readonly listeners = new Set<() => void>();
  private stopListening: (() => void) | undefined;

  constructor(private readonly database: LogDatabase) {}

  async append(append: Append): Promise<Appended> {
    const encoded = encodeAppend(append);
    return (await this.groups.submit(encoded)) ?? settleRefusal(this, encoded);
  }

  async readStreams(tails: StreamTail[]): Promise<Map<string, RecordedEvent[]>> {
    if (tails.length === 0) return new Map();
    // A whole stream can be long.
    const whole = tails.some(({ afterVersion }) => afterVersion === 0);
    const read = await (whole ? this.selectTails(tails) : this.tails.read(tails));
    const streams = new Map(tails.map(({ stream }, index) => [stream, read[index] ?? []]));
    const packed = tails.filter((tail) => hasHole(tail, streams.get(tail.stream) ?? []));
    if (packed.length === 0) return streams;
    const after = Object.fromEntries(packed.map(({ stream, afterVersion }) => [stream, afterVersion]));
    const events = await this.selectInOrder(SELECT_TAILS, [Object.keys(after), JSON.stringify(after)]);
    return new Map([...streams, ...Map.groupBy(events, ({ stream }) => stream)]);
  }

  async readStream(tail: StreamTail, limit: number): Promise<RecordedEvent[]> {
    const events = await this.select('events WHERE stream = $1 AND version > $2 ORDER BY version LIMIT $3', [
      tail.stream,
      tail.afterVersion,
      limit,
    ]);
    return hasHole(tail, events)
      ? this.selectInOrder(SELECT_STREAM, [tail.stream, tail.afterVersion, limit])
      : events;
  }

  async readLast(stream: string): Promise<RecordedEvent | null> {
    const [last] = await this.lastEvents.read([stream]);
    return last ?? null;
  }

  async readAll(after: Position | null, limit: number): Promise<RecordedEvent[]> {
    return this.selectInOrder(SELECT_ALL, [toCount(after), limit]);
  }

  async head(): Promise<Position | null> {
    const [head] = await this.database.query<{ position: number }>('SELECT position FROM log_head');
    return head?.position ? toPosition(head.position) : null;
  }

  /** How many positions belong to streams that were erased. */
  async erasedCount(): Promise<number> {
    const [head] = await this.database.query<{ erased: number }>('SELECT erased FROM log_head');
    return head?.erased ?? 0;
  }

  async truncate(stream: string, beforeVersion: number): Promise<void> {
    await this.database.query(unpack(EVENTS, holdsBefore('$1', '$2')), [stream, beforeVersion]);
    for (let dropped = TRUNCATE_BATCH_EVENTS; dropped === TRUNCATE_BATCH_EVENTS;) {
      const [result] = await this.database.query<{ count: number }>(
        `WITH dropped AS (
           DELETE FROM events WHERE stream = $1 AND version < (
             SELECT least($2, max(version), min(version) + $3) FROM events WHERE stream = $1)
           RETURNING 1)
         SELECT count(*) FROM dropped`,
        [stream, beforeVersion, TRUNCATE_BATCH_EVENTS],
      );
      dropped = result?.count ?? 0;
    }
  }

  onAppend(listener: () => void): () => void {
    this.stopListening ??= this.database.listen?.('appended', (sender) => {
      if (sender !== this.sender) this.announce();
    });
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  }

  async close(): Promise<void> {
    this.stopListening?.();
    this.listeners.clear();
    await this.groups.idle();
  }

  private async commit(appends: EncodedAppend[]): Promise<Outcome[]> {
    const lines = appends.flatMap(({ stream, expectedVersion, events }) =>
      events.map((event, index) => toLine(stream, expectedVersion + index + 1, event)),
    );
    const [result] = await this.database.query<{ head: number; refused: string[] }>(
      'SELECT head, refused FROM append_events($1, $2, $3, $4)',
      [
        appends.map(({ stream }) => stream),
        appends.map(({ expectedVersion }) => expectedVersion),
        lines.join('\n'),
        this.sender,
      ],
    );
    if (!result) throw new Error('append_events gave no result');
    const refused = new Set(result.refused);
    if (refused.size < appends.length) setImmediate(() => this.announce());
    let count = result.head;
    return appends.map(({ stream, expectedVersion, events }) => {
      if (refused.has(stream)) return null;
      count += events.length;
      return { version: expectedVersion + events.length, position: toPosition(count) };
    });
  }

  private announce(): void {
    for (const listener of [...this.listeners]) listener();
  }

  private async selectTails(tails: StreamTail[]): Promise<RecordedEvent[][]> {
    const rows = await this.database.query<EventRow & { asked: number }>(
      `SELECT asked, ${EVENT_COLUMNS} FROM unnest($1::text[], $2::integer[]) WITH ORDINALITY AS tail (name, after, asked), LATERAL (
         SELECT * FROM events WHERE stream = tail.name AND version > tail.after ORDER BY version
       ) AS events`,
      [tails.map(({ stream }) => stream), tails.map(({ afterVersion }) => afterVersion)],
    );
    const read = tails.map((): RecordedEvent[] => []);
    for (const row of rows) read[row.asked - 1]?.push(fromRow(row));
    return read;
  }

  private async selectLast(streams: string[]): Promise<(RecordedEvent | undefined)[]> {
    const events = await this.select(
      `unnest($1::text[]) AS name, LATERAL (SELECT * FROM events WHERE stream = name ORDER BY version DESC LIMIT 1) AS events`,
      [[...new Set(streams)]],
    );
    const byStream = new Map(events.map((event) => [event.stream, event]));
    return streams.map((stream) => byStream.get(stream));
  }

  private selectInOrder(events: string, values: unknown[]): Promise<RecordedEvent[]> {
    return this.select(`(${events}) events ORDER BY position`, values);
  }

  private async select(from: string, values: unknown[]): Promise<RecordedEvent[]> {
    const rows = await this.database.query<EventRow>(`SELECT ${EVENT_COLUMNS} FROM ${from}`, values);
    return rows.map(fromRow);
  }
}

/** What the table lacks before or between these events is packed, or was dropped. */
function hasHole({ afterVersion }: StreamTail, events: RecordedEvent[]): boolean {
  return (events.at(-1)?.version ?? afterVersion) !== afterVersion + events.length;
}
