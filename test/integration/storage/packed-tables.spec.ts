import { deepStrictEqual } from 'node:assert';
import { afterAll, beforeAll, beforeEach, describe, expect, it } from '@jest/globals';
import type { Database } from '#database/database';
import { openStore } from '#database/store';
import { toPosition } from '#events/counted-position';
import { VersionConflict, type EventLog } from '#events/event-log';
import { MemoryLog } from '#events/memory/memory-log';
import { selectPageByTime } from '#events/packs/select-packed';
import { moveIntoPack } from '#events/packs/write-packs';
import { packEvents } from '#events/postgres/packed-events';
import { HISTORY } from '#read-models/statuses/packed-history';
import { newEvent, newEvents, newStream } from '../../support/log-contract.js';
import { createTestDatabase, hasPostgres, type TestDatabase } from '../../support/postgres.js';
import { scratchFolder } from '../../support/scratch.js';

const AWKWARD = 'NUL \0 tab \t line \r\n \\n quote "\' {,} (a) lone \ud800 emoji 🚀';

const scratch = scratchFolder();

describe.each([...(hasPostgres ? ['PostgreSQL'] : []), 'the embedded database'])(
  'tables with packs, in %s',
  (place) => {
    let server: TestDatabase | undefined;
    let database: Database;
    let log: EventLog;
    const pack = async () => {
      const head = await log.head();
      return database.transaction((sql) => packEvents(sql, head));
    };
    const count = async (table: string) => (await database.query(`SELECT count(*) FROM ${table}`))[0].count;

    beforeAll(async () => {
      server = place === 'PostgreSQL' ? await createTestDatabase() : undefined;
      ({ database, log } = await openStore({ databaseUrl: server?.url, dataDir: scratch('data') }));
    });

    beforeEach(() => database.query('TRUNCATE events, packed_events; UPDATE log_head SET position = 0'));

    afterAll(async () => {
      await database.close();
      await server?.drop();
    });

    it('reads as a log in memory does, through appends, packing and truncation', async () => {
      let state = place.length;
      const below = (bound: number) => (state = (state * 48_271) % 2_147_483_647) % bound;
      const model = new MemoryLog();
      const streams = ['system-access', ...Array.from({ length: 7 }, newStream)];
      const versions = new Map(streams.map((stream) => [stream, 0]));
      let packs = 0;
      for (let step = 0; step < 160; step += 1) {
        // The last streams are seldom written, so their ends grow old.
        const stream = streams[Math.min(below(streams.length), below(streams.length))];
        const version = versions.get(stream);
        const choice = below(12);
        if (choice === 0) {
          const before = below(version + 2);
          await Promise.all([log, model].map((each) => each.truncate(stream, before)));
        } else if (choice < 4) {
          packs += Number(await pack());
        } else {
          const events = Array.from({ length: 1 + below(50) }, () => newEvent({ step, text: AWKWARD }));
          await Promise.all(
            [log, model].map((each) => each.append({ stream, expectedVersion: version, events })),
          );
          versions.set(stream, version + events.length);
        }
        const [tail, after, limit] = [
          { stream, afterVersion: below(version + 1) },
          toPosition(below(step * 15 + 1)),
          1 + below(120),
        ];
        const read = (each) =>
          Promise.all([
            each.readStream(tail, limit),
            each.readStreams([
              tail,
              ...streams
                .filter((other) => other !== stream)
                .slice(-1)
                .map((other) => ({ stream: other, afterVersion: 0 })),
            ]),
            each.readAll(after, limit),
            each.readLast(stream),
          ]);
        deepStrictEqual(await read(log), await read(model));
      }
      expect(await log.readAll(null, 10_000)).toEqual(await model.readAll(null, 10_000));
      expect(packs).toBeGreaterThan(8);
    });

    it('keeps one row of a packed stream, by which it knows a repeated append from a conflict', async () => {
      const append = { stream: newStream(), expectedVersion: 0, events: newEvents(512) };
      const appended = await log.append(append);
      expect([await pack(), await pack(), await pack()]).toEqual([true, true, false]);
      expect([await count('events'), await count('packed_events')]).toEqual([1, 2]);
      expect(await log.append(append)).toEqual(appended);
      await expect(log.append({ ...append, events: newEvents(1) })).rejects.toThrow(VersionConflict);
    });

    it('ends a pack early when its events are large', async () => {
      const stream = newStream();
      for (let version = 0; version < 5; version += 1)
        await log.append({
          stream,
          expectedVersion: version,
          events: [newEvent({ text: 'x'.repeat(300_000) })],
        });
      while (await pack());
      expect(await database.query('SELECT cardinality(rows) AS events FROM packed_events')).toEqual([
        { events: 2 },
        { events: 2 },
      ]);
    });

    it('pages by time when times do not follow positions, as after a lease that expired', async () => {
      await database.query(`INSERT INTO ${HISTORY.table}
      SELECT 'prod/shop/web', n * 10 - n * 7919 % 4001, n, 0, lpad(n::text, 15, '0'), 1, 1, 'RUNNING', 'HEALTHY', NULL, NULL, true, '{}', '{}'
      FROM generate_series(401, 1900) n`);
      const pages = [false, true].flatMap((descending) => [1, 40].map((limit) => ({ descending, limit })));
      const read = async () => {
        const answers = [];
        for (let at = 0; at < 20_000; at += 1301) {
          for (const { descending, limit } of pages) {
            const [where, packs] = descending
              ? ['at <= $1', 'first_at <= $1']
              : ['at >= $1', 'last_at >= $1'];
            const page = {
              columns: 'at, version',
              order: ['at', 'version'],
              where,
              packs,
              descending,
              limit,
            };
            answers.push(await database.query(selectPageByTime(HISTORY, page), [at]));
          }
        }
        return answers;
      };
      const before = await read();
      while (await moveIntoPack(database, HISTORY, toPosition(1900)));
      expect(await count(HISTORY.packs)).toBe(5);
      expect(await read()).toEqual(before);
    });
  },
);
