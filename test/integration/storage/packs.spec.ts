import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, afterEach, describe, expect, it } from '@jest/globals';
import pg from 'pg';
import { RULES_VERSION } from '#domain/status/rules-version';
import { DAY_MS } from '#domain/time';
import { noChanges } from '#engine/fold/rows';
import { feedCursorAfter, readChanges } from '#read-models/statuses/changes-feed';
import { WHOLE_HISTORY } from '#read-models/statuses/packed-history';
import { packOld } from '#retention/pack-old';
import { caughtUp } from '../../support/caught-up.js';
import { startEventStore } from '../../support/eventstore-server.js';
import { eventually } from '../../support/eventually.js';
import { crashLoopReport, healthyReport } from '../../support/observations.js';
import { IDS, liveLongPast, packAll, walk } from '../../support/packed-past.js';
import { describeWithPostgresPrograms, runPostgresProgram } from '../../support/postgres-dump.js';
import { queryOnce } from '../../support/postgres.js';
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
  describe.each(['the database', 'EventStoreDB'])('with the log in %s', (place) => {
    it('gives every answer as before once the past is packed, and goes on from there', async () => {
      const eventStore = place === 'EventStoreDB' ? await startEventStore() : null;
      ends.push(() => eventStore?.stop());
      const server = await start({ CANDOR_EVENTSTORE_URL: eventStore?.url });
      const tenant = await server.createToken({ roles: ['OPERATOR'], scopes: ['*/acme-*'] });
      const { agent, instants } = await liveLongPast(server);
      const [before, feed] = [await readPast(server, instants, tenant), await readFeed(server)];
      for (const [name, answer] of Object.entries(before))
        expect([name, answer]).not.toEqual([name, Array.isArray(answer) ? [] : 0]);
      const due = '{ retention(keepSeconds: 1) { events deployments removedDeployments } }';
      const dueBefore = await eventually(async () => {
        const { retention } = await server.graphql(due);
        return retention.events >= (before.all as unknown[]).length && retention;
      });

      await packAll(server);
      const [events, history, index] = await countsOf(server, PACKS);
      expect([events > 4, history > 1, index > 4]).toEqual([!eventStore, true, true]);
      for (const left of await countsOf(server, [
        'read_models.status_history',
        'audit.events WHERE deployment_id IS NOT NULL',
      ]))
        expect(left).toBeLessThan(260);
      expect(await readPast(server, instants, tenant)).toEqual(before);
      expect(await readFeed(server)).toEqual(feed);
      expect((await server.graphql(due)).retention).toMatchObject({
        deployments: dueBefore.deployments,
        removedDeployments: 1,
      });
      await expectSound(server);

      expect(await runCandor(['rebuild'], server.env)).toMatchObject({ code: 0 });
      await packAll(server);
      expect(await countsOf(server, PACKS)).toEqual([events, history, index]);
      expect(await readPast(server, instants, tenant)).toEqual(before);

      await server.restart();
      await agent.report([crashLoopReport({ name: 'quiet', version: 2, at: Date.now() })]);
      await caughtUp(server);
      expect(await server.graphql('{ deploymentStatus(id: "prod/shop/quiet") { desiredRevision } }')).toEqual(
        { deploymentStatus: { desiredRevision: 2 } },
      );
      await expectSound(server);
    });
  });

  it('packs by itself what is a day old, but not beside a process of 0.1.0', async () => {
    const server = await start();
    await liveLongPast(server);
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
    const server = await start();
    const { neighbours } = await liveLongPast(server);
    await (
      await TestReporter.register(server, 'prod')
    ).snapshot(neighbours.map((app) => healthyReport({ ...app, version: 30 })));
    await packAll(server);
    const ofNeighbour = () =>
      Promise.all([
        walk(server, 'events', `filter: { deploymentId: "${WEB}" }, first: 100`, EVENT),
        walk(server, 'statusHistory', `deploymentId: "${WEB}", first: 100`, TRANSITION),
      ]);
    const before = await ofNeighbour();
    const dump = (...tables: string[]) =>
      runPostgresProgram(
        'pg_dump',
        ...tables.map((table) => `--table=${table}`),
        server.env.CANDOR_DATABASE_URL,
      );
    for (const table of PACKS) expect(await dump(table)).toContain('acme-private');

    expect(await server.cli(['erase', '*/acme-*', '--yes'])).toMatchObject({ code: 0 });
    expect((await dump()).includes('private')).toBe(false);
    expect(await ofNeighbour()).toEqual(before);
    const { id } = before[0][20];
    expect(await walk(server, 'events', `filter: { ids: ["${id}"] }`, 'id')).toEqual([{ id }]);
    await expectSound(server);
  });

  it('trims in the middle of a pack, twice, and keeps all that follows', async () => {
    const server = await start();
    const { instants } = await liveLongPast(server);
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

  it('carries packed history through an upgrade of the rules, and through an export to the embedded database', async () => {
    const server = await start();
    await liveLongPast(server);
    await server.kill();
    await sql(server, `UPDATE read_models.status_history SET rules_version = ${RULES_VERSION - 1}`);
    const told = await wholeHistory(server);
    await server.restart();
    await packAll(server);
    const ofWeb = (each: TestServer) =>
      walk(each, 'statusHistory', `deploymentId: "${WEB}", first: 100`, TRANSITION);
    const before = await ofWeb(server);
    await server.kill();

    const file = join(folder, 'packed.jsonl');
    expect(await runCandor(['log', 'export', file], server.env)).toMatchObject({ code: 0 });
    await sql(server, `UPDATE read_models.checkpoint SET rules_version = ${RULES_VERSION - 1}`);
    expect(await runCandor(['rebuild'], server.env)).toMatchObject({ code: 0 });
    expect(await wholeHistory(server)).toEqual(told);

    const embedded = await startServer({ env: { CANDOR_DATABASE_URL: undefined, CANDOR_STALE_AFTER: '1h' } });
    ends.push(() => embedded.stop());
    await embedded.kill();
    rmSync(embedded.env.CANDOR_DATA_DIR, { recursive: true });
    expect(await runCandor(['log', 'import', file], embedded.env)).toMatchObject({ code: 0 });
    await embedded.restart();
    await caughtUp(embedded);
    await embedded.kill();
    const context = await trimContext(embedded);
    await packOld(context, Date.now());
    const packs = await Promise.all(PACKS.map((table) => context.database.query(`SELECT FROM ${table}`)));
    await context.close();
    expect(packs.map(({ length }) => length > 1)).toEqual([true, true, true]);
    await expectSound(embedded);
    await embedded.restart();
    expect((await ofWeb(embedded)).slice(0, before.length)).toEqual(before);
  });

  it('cuts packed history back when the clock is set back', async () => {
    const server = await start();
    const { instants } = await liveLongPast(server);
    await packAll(server);
    await server.kill();
    const [now] = instants;
    const context = await trimContext(server);
    ends.push(() => context.close());
    const { readModels } = context.engine;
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
