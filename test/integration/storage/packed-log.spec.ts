import { afterEach, beforeEach, expect, it } from '@jest/globals';
import { openPostgres } from '#database/connection/open-postgres';
import type { Database } from '#database/database';
import { toPosition } from '#events/counted-position';
import { VersionConflict } from '#events/event-log';
import { MemoryLog } from '#events/memory/memory-log';
import { packEvents } from '#events/postgres/packed-events';
import { PostgresLog } from '#events/postgres/postgres-log';
import { newEvent, newEvents, newStream } from '../../support/log-contract.js';
import { createTestDatabase, describeWithPostgres, type TestDatabase } from '../../support/postgres.js';

const AWKWARD = 'NUL \0 tab \t line \r\n \\n quote "\' {,} (a) lone \ud800 emoji 🚀';

describeWithPostgres('a log with packs', () => {
  let server: TestDatabase;
  let database: Database;
  let log: PostgresLog;
  const pack = async () => {
    const head = await log.head();
    return database.transaction((sql) => packEvents(sql, head));
  };
  const count = async (table: string) => (await database.query(`SELECT count(*) FROM ${table}`))[0].count;

  beforeEach(async () => {
    server = await createTestDatabase();
    database = await openPostgres(server.url);
    log = new PostgresLog(database);
  });

  afterEach(async () => {
    await database.close();
    await server.drop();
  });

  it.each([1, 2, 3])(
    'reads as a log in memory does, through appends, packing and truncation (seed %i)',
    async (seed) => {
      let state = seed;
      const below = (bound: number) => (state = (state * 48_271) % 2_147_483_647) % bound;
      const model = new MemoryLog();
      const streams = ['system-access', ...Array.from({ length: 7 }, newStream)];
      const versions = new Map(streams.map((stream) => [stream, 0]));
      let packs = 0;
      for (let step = 0; step < 250; step += 1) {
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
          1 + below(300),
        ];
        const read = (each) =>
          Promise.all([
            each.readStream(tail, limit),
            each.readStreams([tail]),
            each.readAll(after, limit),
            each.readLast(stream),
          ]);
        expect(await read(log)).toEqual(await read(model));
      }
      expect(await log.readAll(null, 10_000)).toEqual(await model.readAll(null, 10_000));
      expect(packs).toBeGreaterThan(10);
    },
  );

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
});
