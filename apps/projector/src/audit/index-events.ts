import { addToIndex, indexedThrough } from '#database/audit/event-index';
import { SECOND_MS } from '#domain/time';
import type { Host } from '#host/host';
import { pause } from '#host/wakeup';

const INDEX_EVERY_MS = 250;
const BATCH_EVENTS = 2000;
const BURST_QUIET_MS = 2 * SECOND_MS;

/** Keeps the audit index, apart from the read models so that its many indexes never delay a status. */
export async function indexEvents({ database, log }: Host, signal: AbortSignal): Promise<void> {
  let lastHead = await log.head();
  while (!signal.aborted) {
    const from = await indexedThrough(database);
    const events = await log.readAll(from, BATCH_EVENTS);
    if (events.length > 0) await addToIndex(database, from, events);
    if (events.length < BATCH_EVENTS) {
      await pause(INDEX_EVERY_MS, signal);
      continue;
    }
    // In a burst, such as a cluster's first sync, the statuses come first and the index catches up after.
    const [inBurst] = (await log.readAll(lastHead, BATCH_EVENTS)).slice(BATCH_EVENTS - 1);
    lastHead = await log.head();
    if (inBurst) await pause(BURST_QUIET_MS, signal);
  }
}
