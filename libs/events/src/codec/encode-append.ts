import { CandorError } from '#domain/errors';
import { type Append, MAX_APPEND_BYTES } from '../event-log.js';
import { encodeEvent, type StoredEvent } from './event-codec.js';

/** An allowance for what a store adds to each event: ids, times and field names. */
const EVENT_OVERHEAD_BYTES = 200;
const MAX_VERSION = 2 ** 31 - 1;
const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;
/** A leading `$` is EventStoreDB's own. */
const NAME = /^(?!\$)[!-~]{1,600}$/;

export interface EncodedAppend {
  stream: string;
  expectedVersion: number;
  events: StoredEvent[];
  bytes: number;
}

export function storedBytes({ type, origin, data }: StoredEvent): number {
  return EVENT_OVERHEAD_BYTES + type.length + Buffer.byteLength(origin) + Buffer.byteLength(data);
}

/** Why no store would take this event, if that is so. */
export function findProblem(
  stream: string,
  event: Omit<StoredEvent, 'schemaVersion' | 'origin' | 'data'>,
): string | null {
  if (!NAME.test(stream)) return 'the stream name must be 1 to 600 printable ASCII characters';
  if (!NAME.test(event.type)) return 'the event type must be 1 to 600 printable ASCII characters';
  if (!UUID.test(event.id)) return 'the event id must be a lower-case UUID';
  if (!Number.isSafeInteger(event.recordedAt) || !Number.isSafeInteger(event.occurredAt)) {
    return 'times must be whole milliseconds';
  }
  return typeof event.endsDecision === 'boolean' ? null : 'endsDecision must be true or false';
}

/** Checked before any store sees it, so that all adapters refuse the same appends and one cannot fail its group. */
export function encodeAppend({ stream, expectedVersion, events }: Append): EncodedAppend {
  const refuse = (problem: string): Error =>
    new Error(`Cannot append to ${JSON.stringify(stream)}: ${problem}`);
  if (events.length === 0) throw refuse('there are no events');
  if (
    !Number.isInteger(expectedVersion) ||
    expectedVersion < 0 ||
    expectedVersion + events.length > MAX_VERSION
  ) {
    throw refuse(`${expectedVersion} is not a version`);
  }
  let bytes = 0;
  const stored = events.map((event) => {
    const encoded = encodeEvent(event);
    const problem = findProblem(stream, encoded);
    if (problem) throw refuse(problem);
    bytes += storedBytes(encoded);
    return encoded;
  });
  if (bytes > MAX_APPEND_BYTES) {
    throw new CandorError(
      'LIMIT_EXCEEDED',
      `One change to ${stream} takes ${bytes} bytes, and the limit is ${MAX_APPEND_BYTES}. Send it in smaller parts.`,
    );
  }
  return { stream, expectedVersion, events: stored, bytes };
}
