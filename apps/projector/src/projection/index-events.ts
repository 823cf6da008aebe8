import { Injectable } from '@nestjs/common';
import { Database } from '#database/database';
import { Engine } from '#engine/engine';
import { Duty } from '#host/duty';
import { addToIndex, indexedThrough } from '#read-models/audit/event-index';
import { pause } from '#timing/pause';
import { Bursts } from './bursts.js';

const INDEX_EVERY_MS = 250;
const BATCH_EVENTS = 2000;
/** The index gives way to a burst, but never stands still. */
const TURNS_GIVEN_UP = 12;

/** Keeps the audit index, apart from the read models so that its many indexes never delay a status. */
@Injectable()
export class IndexEvents extends Duty {
  constructor(
    private readonly bursts: Bursts,
    private readonly database: Database,
    private readonly engine: Engine,
  ) {
    super();
  }

  async run(signal: AbortSignal): Promise<void> {
    const {
      bursts,
      database,
      engine: { log },
    } = this;
    while (!signal.aborted) {
      const from = await indexedThrough(database);
      const events = await log.readAll(from, BATCH_EVENTS);
      if (events.length > 0) await addToIndex(database, from, events);
      if (events.length < BATCH_EVENTS) await pause(INDEX_EVERY_MS, signal);
      for (let turn = 0; turn < TURNS_GIVEN_UP && bursts.underWay; turn += 1)
        await pause(INDEX_EVERY_MS, signal);
    }
  }
}
