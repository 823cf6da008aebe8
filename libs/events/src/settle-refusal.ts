import type { EncodedAppend } from './codec/encode-append.js';
import { type Appended, type EventLog, VersionConflict } from './event-log.js';

/** An append at a version that has passed is a retry if the same events are there, and a conflict otherwise. */
export async function settleRefusal(log: EventLog, append: EncodedAppend): Promise<Appended> {
  const { stream, expectedVersion, events } = append;
  const found = await log.readStream({ stream, afterVersion: expectedVersion }, events.length);
  const last = found.at(-1);
  const repeated = events.every(({ id }, index) => found[index]?.id === id);
  if (!repeated || last?.version !== expectedVersion + events.length) throw new VersionConflict(stream);
  return { version: last.version, position: last.position };
}
