import type { Position, RecordedEvent } from '#domain/events/envelope';
import { encodeAppend } from '../codec/encode-append.js';
import { decodeEvent, type Place, type StoredEvent } from '../codec/event-codec.js';
import { toCount, toPosition } from '../counted-position.js';
import type { Append, Appended, EventLog, StreamTail } from '../event-log.js';
import { settleRefusal } from '../settle-refusal.js';

type Entry = StoredEvent & Place;

const decode = (entry: Entry): RecordedEvent => decodeEvent(entry, entry);

/** Keeps events encoded, as a real store does, so that no reader shares an object with a writer. */
export class MemoryLog implements EventLog {
  /** By position. A truncated event leaves a hole. */
  private readonly all: (Entry | null)[] = [];
  private readonly streams = new Map<string, Entry[]>();
  private readonly listeners = new Set<() => void>();

  async append(append: Append): Promise<Appended> {
    const encoded = encodeAppend(append);
    const { stream } = encoded;
    const entries = this.streams.get(stream) ?? [];
    let version = entries.at(-1)?.version ?? 0;
    if (version !== encoded.expectedVersion) return settleRefusal(this, encoded);
    for (const event of encoded.events) {
      const entry = { ...event, stream, version: ++version, position: toPosition(this.all.length + 1) };
      entries.push(entry);
      this.all.push(entry);
    }
    this.streams.set(stream, entries);
    const appended = { version, position: toPosition(this.all.length) };
    for (const listener of [...this.listeners]) listener();
    return appended;
  }

  readStreams(tails: StreamTail[]): Promise<Map<string, RecordedEvent[]>> {
    return Promise.resolve(new Map(tails.map((tail) => [tail.stream, this.page(tail, Infinity)])));
  }

  readStream(tail: StreamTail, limit: number): Promise<RecordedEvent[]> {
    return Promise.resolve(this.page(tail, limit));
  }

  readLast(stream: string): Promise<RecordedEvent | null> {
    const last = this.streams.get(stream)?.at(-1);
    return Promise.resolve(last ? decode(last) : null);
  }

  async readAll(after: Position | null, limit: number): Promise<RecordedEvent[]> {
    const events: RecordedEvent[] = [];
    for (let index = toCount(after); index < this.all.length && events.length < limit; index++) {
      const entry = this.all[index];
      if (entry) events.push(decode(entry));
    }
    return Promise.resolve(events);
  }

  head(): Promise<Position | null> {
    return Promise.resolve(this.all.at(-1)?.position ?? null);
  }

  truncate(stream: string, beforeVersion: number): Promise<void> {
    const entries = this.streams.get(stream) ?? [];
    const count = Math.min(beforeVersion - (entries[0]?.version ?? 0), entries.length - 1);
    for (const { position } of entries.splice(0, count)) this.all[toCount(position) - 1] = null;
    return Promise.resolve();
  }

  onAppend(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  }

  close(): Promise<void> {
    this.listeners.clear();
    return Promise.resolve();
  }

  private page({ stream, afterVersion }: StreamTail, limit: number): RecordedEvent[] {
    const entries = this.streams.get(stream) ?? [];
    const start = Math.max(0, afterVersion + 1 - (entries[0]?.version ?? 1));
    return entries.slice(start, start + limit).map(decode);
  }
}
