// Records the golden files of this release in test/fixtures/golden/VERSION. Those of released versions never change.
// Run it with Helm on the path: npm run golden
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from '@jest/globals';
import { VERSION } from '#config/version';
import { deploymentStream } from '#domain/events/streams';
import { appendFact } from '#engine/write/append-facts';
import { EVENTS } from '#events/postgres/packed-events';
import { INDEX } from '#read-models/audit/packed-index';
import { HISTORY } from '#read-models/statuses/packed-history';
import { packOld } from '#retention/pack-old';
import { CandorClient } from '#sdk/client';
import { PlayedApplier, setUpDrivers } from '../support/drivers.js';
import { crashLoopReport } from '../support/observations.js';
import { TestReporter } from '../support/reporter.js';
import { nextInstant, trimBefore, trimContext } from '../support/trim.js';
import { openStore } from '#database/store';
import { EVENTFUL_SETTINGS, eventfulRun } from '../support/eventful-run.js';
import { GOLDEN_FOLDER, readVerdicts } from '../support/golden.js';
import { runPostgresProgram } from '../support/postgres-dump.js';
import { createTestDatabase } from '../support/postgres.js';
import { runCandor, startServer } from '../support/server.js';
import { stagedFaults } from '../support/staged-faults.js';

it(`records the golden files of ${VERSION}`, async () => {
  const folder = join(GOLDEN_FOLDER, VERSION);
  mkdirSync(folder, { recursive: true });
  const { url, drop } = await createTestDatabase();
  const env = { CANDOR_DATABASE_URL: url };
  const server = await startServer({ env: { ...EVENTFUL_SETTINGS, ...env } });
  const store = await openStore({ databaseUrl: url, dataDir: '' });
  const { instants } = await trimmedPast(server, store.log)
    .then(() => stagedFaults(server, store.log))
    .then(() => eraseTenant(server))
    .then(() => eventfulRun(server))
    .then((run) => useDriver(server).then(() => run))
    .finally(() => server.stop());
  await packSome(server);

  const exported = await runCandor(
    ['log', 'export', join(folder, 'export.jsonl'), '--with-operational'],
    env,
  );
  expect(exported).toMatchObject({ code: 0 });

  // As plain statements, with none of psql's own commands, so that any driver can restore it.
  const options = ['--inserts', '--no-owner', '--no-privileges', '--exclude-table-data=projector_lease'];
  const dump = await runPostgresProgram('pg_dump', ...options, url);
  writeFileSync(
    join(folder, 'dump.sql'),
    dump.replace(/^\\(un)?restrict .*\n/gm, '').replace(/\n{3,}/g, '\n\n'),
  );

  const expected = { instants, verdicts: await readVerdicts(store) };
  writeFileSync(join(folder, 'expected.json'), `${JSON.stringify(expected, null, 2)}\n`);
  await store.close();
  await drop();
});

/** A deployment that restarts from a baseline, and the mark that an erasure leaves on EventStoreDB. */
async function trimmedPast(server, log) {
  await (await TestReporter.register(server, 'past')).snapshot([crashLoopReport()]);
  await trimBefore(server, await nextInstant(server));
  await server.graphql('mutation { retireCluster(name: "past") { name } }');
  await appendFact(
    log,
    deploymentStream('past/shop/erased'),
    { type: 'StreamErased', data: {} },
    { actor: { kind: 'SYSTEM', name: 'erasure' } },
  );
}

/** Rows that count as large fill a pack soon, which keeps the files small. */
async function packSome(server) {
  for (const table of [EVENTS, HISTORY, INDEX]) table.bytes = '20000';
  const context = await trimContext(server);
  await packOld(context, Date.now()).finally(() => context.close());
}

async function eraseTenant(server) {
  await server.createToken({ roles: ['VIEWER'], scopes: ['prod/left'] });
  await server.graphql(`mutation {
    recordIntent(input: { deploymentId: "prod/left/web", source: "commit-1" }) { revision }
    eraseScope(scope: "prod/left") { scope }
  }`);
}

async function useDriver(server) {
  const reporter = await TestReporter.register(server, 'driven');
  await reporter.snapshot([]);
  const stopConfirming = reporter.keepConfirming();
  await setUpDrivers(server, 'driven');
  const cli = async (line: string) => expect(await server.cli(line.split(' '))).toMatchObject({ code: 0 });
  await cli('env edit staging --param title=Edited');
  await cli('env remove production');

  const [applier, deploymentId] = [new PlayedApplier(server, reporter), 'driven/staging/wiki'];
  const client = new CandorClient({ url: server.url, token: server.adminToken });
  await client.deployWithDriver({ deploymentId, driver: 'notes', appVersion: '1' });
  await applier.carryOut(deploymentId);
  await client.backUp({ deploymentId });
  await applier.finishBackup(deploymentId, 'wiki-1.tar.gz');
  await stopConfirming();
}
