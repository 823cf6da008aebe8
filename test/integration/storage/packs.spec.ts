import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, expect, it } from '@jest/globals';
import pg from 'pg';
import { RULES_VERSION } from '#domain/status/rules-version';
import { DAY_MS } from '#domain/time';
import { noChanges } from '#engine/fold/rows';
import { feedCursorAfter, readChanges } from '#read-models/statuses/changes-feed';
import { WHOLE_HISTORY } from '#read-models/statuses/packed-history';
import { countOlder } from '#retention/find-cut';
import { caughtUp } from '../../support/caught-up.js';
import { startEventStore } from '../../support/eventstore-server.js';
import { eventually } from '../../support/eventually.js';
import { crashLoopReport, healthyReport } from '../../support/observations.js';
import { IDS, liveLongPast, NEIGHBOURS, packAll, walk } from '../../support/packed-past.js';
import { describeWithPostgresPrograms, runPostgresProgram } from '../../support/postgres-dump.js';
import { createTestDatabase, queryOnce, type TestDatabase } from '../../support/postgres.js';
import { TestReporter } from '../../support/reporter.js';
import { runCandor, startServer, type TestServer } from '../../support/server.js';
import { trimBefore, trimContext } from '../../support/trim.js';

const WEB = 'prod/shop/web';
const EVENT = 'id cursor type recordedAt deploymentId cluster revision correlationId data';
const TRANSITION = 'at revision phase reason eventIds';
const PACKS = ['packed_events', 'read_models.packed_history', 'audit.packed_events'];

const folder = mkdtempSync(join(tmpdir(), 'candor-packs-'));
const ends: (() => unknown)[] = [];
afterEach(async () => {
  for (const end of ends.splice(0).reverse()) await end();
});
afterAll(() => rmSync(folder, { recursive: true }));

async function start(env = {}) {
  const server = await startServer({
    env: {
      CANDOR_STALE_AFTER: '1h',
      CANDOR_DIAGNOSTICS_AUTOMATIC_PER_MINUTE: '0',
      CANDOR_DEADLINE_SETTLE: '1h',
      CANDOR_DEADLINE_GRACE: '1h',
      ...env,
    },
  });
  ends.push(() => server.stop());
  return server;
}

const iso = (instant: number) => new Date(instant).toISOString();
const sql = (server: TestServer, text: string) => queryOnce(server.env.CANDOR_DATABASE_URL, text);
const countsOf = (server: TestServer, tables: string[]) =>
  Promise.all(
    tables.map(async (table) => Number((await sql(server, `SELECT count(*) FROM ${table}`))[0].count)),
  );
const wholeHistory = (server: TestServer) => sql(server, `${WHOLE_HISTORY} ORDER BY 1, 2, 3, 4`);
const expectSound = async (server: TestServer) =>
  expect(await runCandor(['log', 'verify'], server.env)).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('The log is whole'),
  });

/** What each read of the past gives, by name. All of them end at the last instant. */
async function readPast(server: TestServer, instants: number[], tenant: string) {
  const [early, middle, , end] = instants.map(iso);
  const all = await walk(server, 'events', `filter: { to: "${end}" }, first: 500`, EVENT);
  const [first, later] = [all[100], all[900]];
  const answers: Record<string, unknown> = { all };
  for (const filter of [
    `deploymentId: "${WEB}"`,
    `deploymentId: "prod/shop/quiet"`,
    `stack: "prod/acme-private", revision: 7`,
    `cluster: "edge"`,
    `ids: ["${first.id}", "${later.id}", "no id"]`,
    `correlationId: "${later.correlationId}"`,
    `type: ["IntentRecorded", "AgentRegistered"]`,
    `actor: "customer-1"`,
    `refused: true`,
    `refused: false, deploymentId: "prod/shop/built"`,
    `from: "${middle}", type: ["RevisionDiscovered"]`,
  ]) {
    for (const order of ['newestFirst: true', 'newestFirst: false'])
      answers[`events ${filter} ${order}`] = await walk(
        server,
        'events',
        `filter: { ${filter}, to: "${end}" }, ${order}, first: 40`,
        EVENT,
      );
    answers[`count ${filter}`] = (
      await server.graphql(`{ events(filter: { ${filter} }) { totalCount } }`)
    ).events.totalCount;
  }
  answers.tenant = await walk(server, 'events', `filter: { to: "${end}" }, first: 300`, 'id', tenant);
  answers.tenantCount = (await server.graphql('{ events { totalCount } }', {}, tenant)).events.totalCount;
  for (const id of IDS) {
    for (const order of ['newestFirst: true', 'newestFirst: false'])
      answers[`history ${id} ${order}`] = await walk(
        server,
        'statusHistory',
        `deploymentId: "${id}", ${order}, first: 9`,
        TRANSITION,
      );
    const moments = instants.map(
      (at, n) =>
        `s${n}: deploymentStatus(id: "${id}", at: "${iso(at)}") { phase desiredRevision podsReady removed }`,
    );
    answers[`past ${id}`] = await server.graphql(
      `{ ${moments.join(' ')} statusHistory(deploymentId: "${id}") { totalCount } }`,
    );
  }
  for (const filter of [
    '',
    `deploymentId: "${WEB}"`,
    'stack: "prod/shop"',
    'cluster: "edge"',
    `from: "${early}"`,
  ])
    answers[`timeline ${filter}`] = await walk(
      server,
      'timeline',
      `filter: { ${filter} to: "${end}" }, first: 37`,
      'at subject phase revision',
    );
  answers.tenantTimeline = await walk(
    server,
    'timeline',
    `filter: { to: "${end}" }, first: 100`,
    'at subject',
    tenant,
  );
  answers.incidents = await walk(
    server,
    'incidents',
    `filter: { to: "${end}" }, first: 100`,
    'id memberCount',
  );
  return answers;
}

const readWeb = (server: TestServer) =>
  Promise.all([
    walk(server, 'events', `filter: { deploymentId: "${WEB}" }, first: 100`, EVENT),
    walk(server, 'statusHistory', `deploymentId: "${WEB}", first: 100`, TRANSITION),
  ]);

async function readFeed(server: TestServer) {
  const context = await trimContext(server);
  const changes = [];
  const through = await context.log.head();
  for (
    let page;
    (page = await readChanges(context.database, changes.at(-1) ?? feedCursorAfter(null), {
      limit: 100,
      through,
    })).length > 0;
  )
    changes.push(...page);
  await context.close();
  return changes;
}

describeWithPostgresPrograms('on PostgreSQL', () => {
  let past: TestDatabase;
  let instants: number[];

  beforeAll(async () => {
    past = await createTestDatabase();
    const server = await start({ CANDOR_DATABASE_URL: past.url });
    instants = await liveLongPast(server);
    await server.kill();
  });
  afterAll(() => past.drop());

  async function startOnPast(prepare = 'SELECT') {
    const { url, drop } = await createTestDatabase(past);
    ends.push(drop);
    await queryOnce(url, `UPDATE projector_lease SET expires_at = now(); ${prepare}`);
    return start({ CANDOR_DATABASE_URL: url });
  }

  it('gives every answer as before once the past is packed, and goes on from there', async () => {
    const server = await startOnPast();
    const tenant = await server.createToken({ roles: ['OPERATOR'], scopes: ['*/acme-*'] });
    const [before, feed] = [await readPast(server, instants, tenant), await readFeed(server)];
    for (const [name, answer] of Object.entries(before))
      expect([name, answer]).not.toEqual([name, Array.isArray(answer) ? [] : 0]);
    const context = await trimContext(server);
    ends.push(() => context.close());
    const countDue = () => countOlder(context.database, instants[1], []);
    const due = await countDue();

    await packAll(server);
    const [events, history, index] = await countsOf(server, PACKS);
    expect([events > 4, history > 1, index > 4]).toEqual([true, true, true]);
    const unpacked = [
      'read_models.status_history',
      'audit.events WHERE deployment_id IS NOT NULL AND NOT refused',
    ];
    for (const left of await countsOf(server, unpacked)) expect(left).toBeLessThan(256);
    expect(await readPast(server, instants, tenant)).toEqual(before);
    expect([await readFeed(server), await countDue()]).toEqual([feed, due]);

    await (
      await TestReporter.register(server, 'prod')
    ).report([crashLoopReport({ name: 'quiet', version: 2, at: Date.now() })]);
    await caughtUp(server);
    expect(await server.graphql('{ deploymentStatus(id: "prod/shop/quiet") { desiredRevision } }')).toEqual({
      deploymentStatus: { desiredRevision: 2 },
    });
    await expectSound(server);
  });

  it('packs the history and the audit index of a log in EventStoreDB', async () => {
    const eventStore = await startEventStore();
    ends.push(() => eventStore.stop());
    const server = await start({ CANDOR_EVENTSTORE_URL: eventStore.url });
    await liveLongPast(server);
    const before = await readWeb(server);
    await packAll(server);
    expect((await countsOf(server, PACKS)).map((packs) => packs > 1)).toEqual([false, true, true]);
    expect(await readWeb(server)).toEqual(before);
  });

  it('packs by itself what is a day old, but not beside a process of 0.1.0', async () => {
    const server = await startOnPast();
    const firstRelease = new pg.Client({
      connectionString: server.env.CANDOR_DATABASE_URL,
      application_name: 'candor',
    });
    await firstRelease.connect();
    await packAll(server).finally(() => firstRelease.end());
    expect(await countsOf(server, PACKS)).toEqual([0, 0, 0]);

    const [{ position }] = await sql(
      server,
      'SELECT position FROM audit.events WHERE deployment_id IS NOT NULL AND NOT refused ORDER BY 1 OFFSET 600 LIMIT 1',
    );
    await sql(
      server,
      `UPDATE audit.events SET recorded_at = recorded_at - ${DAY_MS} WHERE position <= '${position}'`,
    );
    await server.restart();
    await eventually(async () => (await countsOf(server, PACKS))[0] > 0);
    const [events, , index] = await countsOf(server, PACKS);
    expect([events, index]).toEqual([2, 2]);
  });

  it('erases a tenant from the packs, and leaves its neighbours theirs', async () => {
    const server = await startOnPast();
    await (
      await TestReporter.register(server, 'prod')
    ).snapshot(NEIGHBOURS.map((app) => healthyReport({ ...app, version: 30 })));
    await packAll(server);
    const before = await readWeb(server);
    const dump = (...tables: string[]) =>
      runPostgresProgram(
        'pg_dump',
        ...tables.map((table) => `--table=${table}`),
        server.env.CANDOR_DATABASE_URL,
      );
    for (const table of PACKS) expect(await dump(table)).toContain('acme-private');

    expect(await server.cli(['erase', '*/acme-*', '--yes'])).toMatchObject({ code: 0 });
    expect((await dump()).includes('private')).toBe(false);
    expect(await readWeb(server)).toEqual(before);
    const { id } = before[0][20];
    expect(await walk(server, 'events', `filter: { ids: ["${id}"] }`, 'id')).toEqual([{ id }]);
    await expectSound(server);
  });

  it('trims in the middle of a pack, twice, and keeps all that follows', async () => {
    const server = await startOnPast();
    const events = () => walk(server, 'events', 'filter: { cluster: "prod" }, first: 500', EVENT);
    const history = () => walk(server, 'statusHistory', `deploymentId: "${WEB}", first: 100`, TRANSITION);
    const [allEvents, allHistory] = [await events(), await history()];
    for (const cut of instants.slice(1, 3)) {
      await packAll(server);
      await trimBefore(server, cut);
      expect(await events()).toEqual(allEvents.filter(({ recordedAt }) => recordedAt >= iso(cut)));
      expect((await history()).filter(({ at }) => at >= iso(cut))).toEqual(
        allHistory.filter(({ at }) => at >= iso(cut)),
      );
      // Each stream keeps its last old event and two statuses, and none of them is in a pack.
      const left = [
        `(SELECT FROM events WHERE stream = 'deployment-${WEB}' AND recorded_at < ${cut}) old`,
        ...PACKS.map((packs) => `${packs} WHERE first_at < ${cut}`),
      ];
      expect(await countsOf(server, left)).toEqual([1, 0, 0, 0]);
      await expectSound(server);
    }
    expect(
      (await runPostgresProgram('pg_dump', '--table=*.packed_*', server.env.CANDOR_DATABASE_URL)).includes(
        'shop/gone',
      ),
    ).toBe(false);
  });

  it('exports packed rows, and carries packed history through an upgrade of the rules', async () => {
    const server = await startOnPast(
      `UPDATE read_models.status_history SET rules_version = ${RULES_VERSION - 1}`,
    );
    const told = await wholeHistory(server);
    await packAll(server);
    await server.kill();

    const file = join(folder, 'packed.jsonl');
    expect(await runCandor(['log', 'export', file], server.env)).toMatchObject({ code: 0 });
    const { end } = JSON.parse(readFileSync(file, 'utf8').trim().split('\n').at(-1));
    const [{ position }] = await sql(server, 'SELECT position FROM log_head');
    const [states] = await countsOf(server, ['read_models.deployment_states']);
    expect(end).toEqual({ events: Number(position), rows: told.length + states });

    await sql(server, `UPDATE read_models.checkpoint SET rules_version = ${RULES_VERSION - 1}`);
    expect(await runCandor(['rebuild'], server.env)).toMatchObject({ code: 0 });
    expect(await wholeHistory(server)).toEqual(told);
  });

  it('cuts packed history back when the clock is set back', async () => {
    const server = await startOnPast();
    await packAll(server);
    await server.kill();
    const [now] = instants;
    const context = await trimContext(server);
    ends.push(() => context.close());
    const { readModels } = context.engine;
    // So that only its packs can tell.
    await sql(server, `DELETE FROM read_models.status_history WHERE deployment_id = '${WEB}'`);
    const packed = await wholeHistory(server);
    expect(await readModels.withTimesAhead(now)).toContain(WEB);

    const [checkpoint, changes] = [await readModels.checkpoint(), noChanges()];
    changes.cutBack.status_history.set(WEB, now);
    expect(await readModels.prepare({ from: checkpoint, to: checkpoint, changes })()).toBe(true);
    expect(await wholeHistory(server)).toEqual(
      packed.map((row) => (row.deployment_id === WEB && row.at > now ? { ...row, at: String(now) } : row)),
    );
  });
});
