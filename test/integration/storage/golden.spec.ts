import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from '@jest/globals';
import { verifyStore } from '#archive/verify-log';
import { openStore } from '#database/store';
import { EVENT_TYPES } from '#domain/audit/event-types';
import { pageEvents } from '#read-models/audit/find-events';
import { rebuild } from '#read-models/rebuild/rebuild';
import { GOLDEN_FOLDER, goldenEvents, importInto, readVerdicts } from '../../support/golden.js';
import { createTestDatabase, describeWithPostgres, queryOnce } from '../../support/postgres.js';
import { runCandor } from '../../support/server.js';

const versions = readdirSync(GOLDEN_FOLDER);

it('has every type of event in a golden export and a golden dump, and has forgotten none', async () => {
  const events = await Promise.all(versions.map((version) => goldenEvents(version)));
  expect(new Set(events.flat().map(({ type }) => type))).toEqual(new Set(EVENT_TYPES));
  const dumps = versions
    .map((version) => readFileSync(join(GOLDEN_FOLDER, version, 'dump.sql'), 'utf8'))
    .join();
  const rows = dumps.match(/^INSERT INTO public\.(packed_)?events .*/gm).join();
  expect(EVENT_TYPES.filter((type) => !rows.includes(`'${type}'`) && !rows.includes(`,${type},`))).toEqual(
    [],
  );
});

describe.each(versions)('what release %s wrote', (version) => {
  const path = (name: string) => join(GOLDEN_FOLDER, version, name);
  const { instants, verdicts } = JSON.parse(readFileSync(path('expected.json'), 'utf8'));
  const replay = (...args: string[]) => runCandor(['replay', path('export.jsonl'), ...args]);
  const replayJson = async (...args: string[]) => JSON.parse((await replay('--json', ...args)).stdout);

  it.concurrent('replays, with no server, to what users saw', async () => {
    const statuses = await replayJson('--at', instants.failed);
    expect(statuses.map(({ name, phase, reason }) => [name, phase, reason])).toEqual([
      ['api', 'RUNNING', null],
      ['built', 'FAILED', 'CANCELLED'],
      ['unclaimed', 'FAILED', 'NO_WORKER'],
      ['web', 'FAILED', 'CRASH_LOOP'],
    ]);
  });

  it.concurrent('replays one deployment step by step', async () => {
    const { stdout } = await replay('--deployment', 'prod/shop/web', '--step');
    expect(stdout).toMatch(/prod\/shop\/web #\d+ .*\n {4}phase RUNNING → FAILED, .*reason - → CRASH_LOOP/);
    expect(stdout).toMatch(/CLUSTER_UNREACHABLE from \S+ to \S+/);
    expect(stdout).not.toMatch(/prod\/shop\/api|edge|1970/);
  });

  it.concurrent('warns of an instant that is later than the export', async () => {
    expect(await replay('--at', '2100-01-01T00:00:00Z')).toMatchObject({
      code: 0,
      stderr: expect.stringMatching(/The export was made at \S+, before --at/),
    });
  });

  it.concurrent('says so when a deployment is not in the export', async () => {
    expect(await replay('--deployment', 'prod/shop/nothing')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('has no deployment prod/shop/nothing'),
    });
  });

  describeWithPostgres('on PostgreSQL', () => {
    it('finds an event by its id in the audit index of its dump', async () => {
      const { url, drop } = await createTestDatabase();
      await queryOnce(url, readFileSync(path('dump.sql'), 'utf8'));
      const store = await openStore({ databaseUrl: url, dataDir: '' });
      const { id, stream } = (await goldenEvents(version)).find(({ stream }) =>
        stream.endsWith('prod/shop/web'),
      );
      const found = pageEvents(store.database, { ids: [id] }, [], {
        after: null,
        newestFirst: false,
        limit: 9,
      });
      expect(await found.finally(() => store.close().then(drop))).toMatchObject([{ stream, version: 1 }]);
    });

    it.each(['export', 'dump'])('opens and folds from its %s', async (source) => {
      const { url, drop } = await createTestDatabase();
      if (source === 'dump') await queryOnce(url, readFileSync(path('dump.sql'), 'utf8'));
      const store = await openStore({ databaseUrl: url, dataDir: '' });
      try {
        await (source === 'dump' ? rebuild(store) : importInto(store, path('export.jsonl')));
        expect(await readVerdicts(store)).toEqual(verdicts);
        expect((await verifyStore(store)).problems).toEqual([]);
        expect(await store.database.query('SELECT name FROM tokens')).toContainEqual({ name: 'dashboard' });
      } finally {
        await store.close().then(drop);
      }
    });
  });
});
