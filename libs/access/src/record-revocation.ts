import type { SystemFact } from '#domain/audit/system-facts';
import { systemStream } from '#domain/events/streams';
import { type Instant, MINUTE_MS } from '#domain/time';
import type { Clock } from '#engine/clock';
import { appendDecision, endAfter, type Origin, retryOnConflict } from '#engine/write/append-facts';
import type { EventLog } from '#events/event-log';

const STREAM = systemStream('access');
const PAGE_EVENTS = 200;
/** The clock may have been corrected between the row and the event. */
const CLOCK_MARGIN_MS = MINUTE_MS;

interface Revocation {
  id: string;
  name: string;
  revokedAt: Instant;
}

/** The token's row and the log share no transaction, so a repeat writes the event if the first try could not. */
export function recordRevocation(
  { log, clock }: { log: EventLog; clock: Clock },
  revocation: Revocation,
  origin: Origin,
): Promise<void> {
  return retryOnConflict(async () => {
    const last = await log.readLast(STREAM);
    const end = endAfter(STREAM, last, clock);
    if (await isRecorded(log, revocation, end.version)) return;
    const fact = { type: 'TokenRevoked', data: { id: revocation.id, name: revocation.name } } as const;
    await appendDecision(log, end, { facts: [fact], result: undefined }, origin);
  });
}

/** Reads backwards, and no further than the revocation's own time. */
async function isRecorded(log: EventLog, { id, revokedAt }: Revocation, version: number): Promise<boolean> {
  for (let end = version; end > 0; end -= PAGE_EVENTS) {
    const afterVersion = Math.max(end - PAGE_EVENTS, 0);
    const page = await log.readStream({ stream: STREAM, afterVersion }, PAGE_EVENTS);
    const facts = page as SystemFact[];
    if (facts.some((fact) => fact.type === 'TokenRevoked' && fact.data.id === id)) return true;
    if ((page[0]?.recordedAt ?? 0) < revokedAt - CLOCK_MARGIN_MS) break;
  }
  return false;
}
