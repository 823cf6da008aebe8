import { addToIndex, indexedThrough } from '#database/audit/event-index';
import { pause } from '#timing/pause';
import type { Duty } from '../duty.js';
import type { Bursts } from '../projection/bursts.js';

const INDEX_EVERY_MS = 250;
const BATCH_EVENTS = 2000;
/** The index gives way to a burst, but never stands still. */
const TURNS_GIVEN_UP = 12;

/** Keeps the audit index, apart from the read models so that its many indexes never delay a status. */
export function indexDuty(bursts: Bursts): Duty {
  return async function indexEvents({ database, log }, signal) {
    while (!signal.aborted) {
      const from = await indexedThrough(database);
      const events = await log.readAll(from, BATCH_EVENTS);
      if (events.length > 0) await addToIndex(database, from, events);
      if (events.length < BATCH_EVENTS) await pause(INDEX_EVERY_MS, signal);
      for (let turn = 0; turn < TURNS_GIVEN_UP && bursts.underWay; turn += 1)
        await pause(INDEX_EVERY_MS, signal);
    }
  };
}
