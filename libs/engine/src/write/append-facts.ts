import { CandorError } from '#domain/errors';
import {
  continued,
  isContinued,
  type Actor,
  type Fact,
  type NewEvent,
  type Position,
  type RecordedEvent,
} from '#domain/events/envelope';
import { notBefore, type Instant } from '#domain/time';
import { MAX_APPEND_BYTES, VersionConflict, type EventLog } from '#events/event-log';
import { retry } from '#timing/retry';
import { PROCESS_CLOCK, type Clock } from '../clock.js';
import { timeOrderedId } from './time-ordered-id.js';

const MAX_TRIES = 25;
const MAX_RETRY_PAUSE_MS = 100;
/** Facts are bounded in size, so a decision with this few fits one append and need not be measured. */
const UNMEASURED_FACTS = 12;
const METADATA_BYTES = 1024;

/** Who caused a decision. */
export interface Origin {
  actor: Actor;
  correlationId?: string;
  occurredAt?: Instant;
}

export interface Decision<F extends Fact, Result> {
  facts: F[];
  result: Result;
}

export interface Receipt<Result> {
  result: Result;
  /** Null when nothing was appended. */
  cursor: Position | null;
  appended: number;
}

export interface StreamEnd {
  stream: string;
  version: number;
  now: Instant;
}

/** Appends one decision. One that is too large for a store goes in parts, of which only the last ends it. */
export async function appendDecision<Result>(
  log: EventLog,
  { stream, version, now }: StreamEnd,
  { facts, result }: Decision<Fact, Result>,
  { actor, correlationId = timeOrderedId(now), occurredAt = now }: Origin,
): Promise<Receipt<Result>> {
  const events = facts.map((fact, index) => ({
    id: timeOrderedId(now),
    type: fact.type,
    data: fact.data,
    recordedAt: now,
    occurredAt,
    actor,
    correlationId,
    endsDecision: index === facts.length - 1 && !isContinued(fact),
  }));
  let cursor: Position | null = null;
  let expectedVersion = version;
  for (const part of partsOf(events)) {
    // The mark tells a decision that is under way from one whose end is lost.
    const marked = part.map((event) =>
      event === part.at(-1) && !event.endsDecision ? continued(event) : event,
    );
    cursor = (await log.append({ stream, expectedVersion, events: marked })).position;
    expectedVersion += part.length;
  }
  return { result, cursor, appended: events.length };
}

/** Each fits one append. */
export function* partsOf<E extends NewEvent>(events: E[]): Iterable<E[]> {
  let start = 0;
  if (events.length > UNMEASURED_FACTS) {
    let bytes = 0;
    for (const [index, event] of events.entries()) {
      const size = Buffer.byteLength(JSON.stringify(event.data)) + METADATA_BYTES;
      if (bytes + size > MAX_APPEND_BYTES && index > start) {
        yield events.slice(start, index);
        [start, bytes] = [index, 0];
      }
      bytes += size;
    }
  }
  if (start < events.length) yield events.slice(start);
}

/** Runs `attempt` again, on newer state, each time that another writer gets to a stream first. */
export async function retryOnConflict<T>(attempt: () => Promise<T>): Promise<T> {
  const isConflict = (error: unknown): boolean => error instanceof VersionConflict;
  const pacing = { retries: MAX_TRIES - 1, minTimeout: 1, maxTimeout: MAX_RETRY_PAUSE_MS };
  try {
    return await retry(attempt, { ...pacing, shouldRetry: ({ error }) => isConflict(error) });
  } catch (error) {
    if (!isConflict(error)) throw error;
    throw new CandorError('UNAVAILABLE', 'Too many writers are changing this at once. Try again');
  }
}

/** Appends a fact that depends on nothing before it in its stream. */
export function appendFact(
  log: EventLog,
  stream: string,
  fact: Fact,
  origin: Origin,
  clock: Clock = PROCESS_CLOCK,
): Promise<Receipt<void>> {
  return decideOnLast(log, stream, origin, clock, () => [fact]);
}

/** For a decision that needs only its stream's last event. */
export function decideOnLast(
  log: EventLog,
  stream: string,
  origin: Origin,
  clock: Clock,
  decide: (last: RecordedEvent | null) => Fact[],
): Promise<Receipt<void>> {
  return retryOnConflict(async () => {
    const last = await log.readLast(stream);
    return appendDecision(
      log,
      endAfter(stream, last, clock),
      { facts: decide(last), result: undefined },
      origin,
    );
  });
}

export function endAfter(stream: string, last: RecordedEvent | null, clock: Clock): StreamEnd {
  return { stream, version: last?.version ?? 0, now: notBefore(last?.recordedAt ?? 0, clock.now()) };
}
