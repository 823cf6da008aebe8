import { createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { afterEach, expect, it } from '@jest/globals';
import { pino } from 'pino';
import { exportLog } from '#archive/export-log';
import { readEvents } from '#archive/read-archive';
import { verifyStore } from '#archive/verify-log';
import { openStore, type Store } from '#database/store';
import { RULES_VERSION } from '#domain/status/rules-version';
import { EventStoreLog } from '#events/eventstore/eventstore-log';
import { truncateBefore } from '#projector/retention/drop-old-confirmations';
import { ensureReadModels } from '#read-models/rebuild/ensure-read-models';
import { changedStatuses, withFreshFold } from '#read-models/rebuild/fresh-fold';
import { rebuild } from '#read-models/rebuild/rebuild';
import { startEventStore } from '../../support/eventstore-server.js';
import { GOLDEN_EXPORT, importInto, readVerdicts } from '../../support/golden.js';
import { newEvents } from '../../support/log-contract.js';
import { createTestDatabase, describeWithPostgres } from '../../support/postgres.js';
import { scratchFolder } from '../../support/scratch.js';
import { runCandor } from '../../support/server.js';

const WEB = 'prod/shop/web';
const scratch = scratchFolder();
const cleanUps: (() => Promise<unknown>)[] = [];

async function emptyStore() {
  const { url, drop } = await createTestDatabase();
  const store = await openStore({ databaseUrl: url, dataDir: '' });
  cleanUps.push(() => store.close().then(drop));
  return { ...store, url };
}

async function filledStore(path?: string) {
  const store = await emptyStore();
  await importInto(store, path);
  return store;
}

async function onEventStore(store: Store) {
  const server = await startEventStore();
  const log = await EventStoreLog.open(server.url);
  cleanUps.push(() => log.close().then(() => server.stop()));
  return { ...store, log };
}

async function exportTo(store: Store, name: string) {
  await exportLog(store, {
    withOperational: true,
    write: (lines) => pipeline(lines, createWriteStream(scratch(name))),
  });
  return scratch(name);
}

const startProjecting = (store: Store) =>
  ensureReadModels(store, pino({ enabled: false }), new AbortController().signal);
const problemsOf = async (store: Store) =>
  (await verifyStore(store)).problems.map(({ kind, message }) => `${kind} ${message}`);
const historyOf = ({ database }: Store) =>
  database.query(
    `SELECT deployment_id, at, version, step, rules_version, phase, previous_phase, transition, cause, status
     FROM read_models.status_history ORDER BY 1, 2, 3, 4`,
  );

/** As if an earlier release had called the bad rollout `DEGRADED`. */
async function underOlderRules() {
  const store = await filledStore();
  const rephrase = `phase = 'DEGRADED', status = replace(status, '"phase":"FAILED"', '"phase":"DEGRADED"')`;
  await store.database.query(`
    TRUNCATE told_history, told_through;
    UPDATE read_models.checkpoint SET rules_version = ${RULES_VERSION - 1}, projected_through = 9e12;
    UPDATE read_models.status_history SET rules_version = ${RULES_VERSION - 1};
    UPDATE read_models.status_history SET ${rephrase} WHERE deployment_id = '${WEB}' AND phase = 'FAILED';
    UPDATE read_models.deployments SET ${rephrase} WHERE id = '${WEB}'`);
  return store;
}

afterEach(() => Promise.all(cleanUps.splice(0).map((cleanUp) => cleanUp())));

describeWithPostgres('when the rules change', () => {
  it('lists what would change in a dry run, and changes nothing', async () => {
    const store = await underOlderRules();
    const before = await readVerdicts(store);
    expect(await withFreshFold(store, {}, ({ sql }) => changedStatuses(sql))).toMatchObject([
      { id: WEB, from: { phase: 'DEGRADED' }, to: { phase: 'FAILED' }, fields: ['phase'], transition: true },
    ]);
    expect(await readVerdicts(store)).toEqual(before);
  });

  it('keeps what users were told through an upgrade, another rebuild, and an export from before or after', async () => {
    const store = await underOlderRules();
    const told = await historyOf(store);
    const exportedBefore = await exportTo(store, 'before');
    await startProjecting(store);

    const history = await historyOf(store);
    expect(history.filter((row) => row.rules_version !== RULES_VERSION)).toEqual(told);
    expect(history.filter((row) => row.rules_version === RULES_VERSION)).toMatchObject([
      { deployment_id: WEB, at: 9e12, previous_phase: 'DEGRADED', phase: 'FAILED', transition: true },
    ]);
    expect(await readVerdicts(store)).toContainEqual(expect.objectContaining({ id: WEB, phase: 'FAILED' }));
    expect(await problemsOf(store)).toEqual([]);

    await rebuild(store);
    expect(await historyOf(store)).toEqual(history);
    expect(await historyOf(await filledStore(exportedBefore))).toEqual(history);
    expect(await historyOf(await filledStore(await exportTo(store, 'after')))).toEqual(history);
  });

  it('leaves newer read models alone, and says what to run', async () => {
    const store = await filledStore();
    await store.database.query(`UPDATE read_models.checkpoint SET rules_version = ${RULES_VERSION + 1}`);
    await expect(startProjecting(store)).rejects.toThrow(/Upgrade this projector.*candor rebuild/);
    await expect(importInto(await emptyStore(), await exportTo(store, 'newer'))).rejects.toThrow(
      /which this release does not know/,
    );
    await rebuild(store);
    await expect(startProjecting(store)).resolves.toBeUndefined();
  });
});

describeWithPostgres('a log that is not the one the read models were built from', () => {
  it('is noticed when it was restored and has grown past the checkpoint again', async () => {
    const store = await filledStore();
    await store.database.query(`
      DELETE FROM events WHERE position >= (SELECT min(position) FROM events WHERE stream = 'cluster-prod');
      UPDATE log_head SET position = (SELECT max(position) FROM events)`);
    await expect(startProjecting(store)).rejects.toThrow(/restored or replaced.*candor rebuild/);
    await store.log.append({ stream: 'system-test', expectedVersion: 0, events: newEvents(500) });
    await expect(startProjecting(store)).rejects.toThrow(/restored or replaced/);
    await expect(exportTo(store, 'mixed')).rejects.toThrow(/not the one.*nothing was exported/);

    expect(await rebuild(store)).toMatchObject({ deployments: 2 });
    await expect(startProjecting(store)).resolves.toBeUndefined();
  });

  it('is neither exported nor folded when CANDOR_EVENTSTORE_URL was forgotten', async () => {
    const store = await onEventStore(await emptyStore());
    await importInto(store);
    const verdicts = await readVerdicts(store);
    for (const args of [['log', 'export', '-'], ['rebuild']]) {
      expect(await runCandor(args, { CANDOR_DATABASE_URL: store.url })).toEqual({
        code: 2,
        stdout: '',
        stderr: expect.stringMatching(/The log holds no events.*CANDOR_EVENTSTORE_URL/),
      });
    }
    expect(await readVerdicts(store)).toEqual(verdicts);
  });

  it('is mended by importing, which goes on from where an earlier import stopped', async () => {
    const store = await filledStore();
    const history = await historyOf(store);
    await store.database.query(`UPDATE audit.checkpoint SET position = '000000000000009'`);
    const moved = await onEventStore(store);
    for await (const event of readEvents({ path: GOLDEN_EXPORT, name: 'export' })) {
      await moved.log.append({ stream: event.stream, expectedVersion: 0, events: [event] });
      break;
    }
    await expect(startProjecting(moved)).rejects.toThrow(/restored or replaced/);

    await importInto(moved);
    await startProjecting(moved);
    expect(await historyOf(moved)).toEqual(history);
    expect(await store.database.query('SELECT position FROM audit.checkpoint')).toEqual([{ position: null }]);
  });
});

describeWithPostgres('an import', () => {
  it.each(['PostgreSQL', 'EventStoreDB'])('into a used log on %s stores nothing', async (kind) => {
    const store = kind === 'PostgreSQL' ? await emptyStore() : await onEventStore(await emptyStore());
    await store.log.append({ stream: 'system-test', expectedVersion: 0, events: newEvents(1) });
    await expect(importInto(store)).rejects.toThrow(/already holds events, and nothing was imported/);
    expect([
      (await store.log.readAll(null, 9)).length,
      await store.database.query('SELECT FROM tokens'),
    ]).toEqual([1, []]);
  });

  it('stores no event if a later row fails', async () => {
    const store = await emptyStore();
    await store.database.query(`ALTER TABLE tokens ADD CHECK (name <> 'dashboard')`);
    await expect(importInto(store)).rejects.toThrow(/check constraint/);
    expect(await store.log.head()).toBeNull();
  });

  it('carries any operational table along, parents first, and names one that the target lacks', async () => {
    const [source, target] = [await filledStore(), await emptyStore()];
    const tables = `CREATE TABLE zones (id serial PRIMARY KEY, key bytea, tags text[], at timestamptz);
      CREATE TABLE apps (zone integer REFERENCES zones, twice integer GENERATED ALWAYS AS (zone * 2) STORED)`;
    await source.database.query(`${tables};
      INSERT INTO zones (key, tags, at) VALUES ('\\x00ff', '{"a,b"}', now()); INSERT INTO apps VALUES (1)`);
    const path = await exportTo(source, 'tables');
    await expect(importInto(target, path)).rejects.toThrow(
      /has the table zones, which this release does not know/,
    );

    await target.database.query(tables);
    await importInto(target, path);
    const all = 'SELECT * FROM zones, apps';
    expect(await target.database.query(all)).toEqual(await source.database.query(all));
    expect(await target.database.query('INSERT INTO zones DEFAULT VALUES RETURNING id')).toEqual([{ id: 2 }]);
  });
});

describeWithPostgres('verifying', () => {
  const web = `stream = 'deployment-${WEB}'`;

  it.each([
    [`DELETE FROM events WHERE ${web} AND version = 2`, /^GAP deployment-prod\/shop\/web lacks version 2$/],
    [`DELETE FROM events WHERE stream = 'system-access'`, /^GAP The log's counter stands for \d+ events/],
    [
      `UPDATE events SET data = '{' WHERE ${web} AND version = 2`,
      /^DAMAGED_EVENT deployment-prod\/shop\/web version 2 cannot be read/,
    ],
    [
      `UPDATE events SET type = 'Invented' WHERE ${web} AND version = 2`,
      /^UNFOLDABLE_EVENT deployment-prod\/shop\/web/,
    ],
  ])('finds %s', async (damage, problem) => {
    const store = await filledStore();
    await store.database.query(damage);
    expect(await problemsOf(store)).toContainEqual(expect.stringMatching(problem));
  });

  it('finds a damaged event in an export too', async () => {
    const store = await filledStore();
    await store.database.query(`UPDATE events SET data = '{' WHERE ${web} AND version = 2`);
    expect(await runCandor(['log', 'verify', await exportTo(store, 'damaged')])).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(/^DAMAGED_EVENT +deployment-prod\/shop\/web version 2 cannot be read/),
    });
  });

  it('finds read models that differ, which a rebuild mends', async () => {
    const store = await filledStore();
    await store.database.query(`UPDATE read_models.deployments SET phase = 'RUNNING' WHERE id = '${WEB}'`);
    expect(await problemsOf(store)).toEqual([
      `READ_MODEL The table deployments differs from a fresh fold in 1 row: ${WEB}`,
    ]);
    await store.database.query('TRUNCATE read_models.checkpoint, read_models.pods');
    await rebuild(store);
    expect(await problemsOf(store)).toEqual([]);
  });

  it('finds nothing amiss once old confirmations are dropped, here or after a move', async () => {
    const store = await filledStore();
    await truncateBefore(store.log, 'confirmations-prod', Infinity);
    expect(await store.log.readStream({ stream: 'confirmations-prod', afterVersion: 0 }, 9)).toHaveLength(1);
    expect(await problemsOf(store)).toEqual([]);
    const moved = await filledStore(await exportTo(store, 'trimmed'));
    const gaps = 'SELECT * FROM read_models.gaps ORDER BY 1, 2';
    expect(await moved.database.query(gaps)).toEqual(await store.database.query(gaps));
    expect([await historyOf(moved), await problemsOf(moved)]).toEqual([await historyOf(store), []]);
  });
});
