import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, afterEach, expect, it } from '@jest/globals';
import { startEventStore } from '../../support/eventstore-server.js';
import { nextInstant, trimBefore } from '../../support/trim.js';
import { caughtUp } from '../../support/caught-up.js';
import { eventually } from '../../support/eventually.js';
import { GOLDEN_FOLDER } from '../../support/golden.js';
import { crashLoopReport, healthyReport, lostNodeReport } from '../../support/observations.js';
import { describeWithPostgresPrograms, runPostgresProgram } from '../../support/postgres-dump.js';
import { createTestDatabase, queryOnce } from '../../support/postgres.js';
import { TestReporter } from '../../support/reporter.js';
import { runCandor, startServer, type TestServer } from '../../support/server.js';

/** Every name, source and address of the tenant holds this word, and its scope does not. */
const PRIVATE = /private/i;
const SCOPE = '*/acme-*';
const MANIFESTS = 'apiVersion: v1\nkind: ConfigMap\nmetadata: { name: private-settings }';
const NEIGHBOURS = `{
  deploymentStatuses(filter: { namespace: "shop" }) { nodes { id phase health reason since desiredRevision } }
  statusHistory(deploymentId: "prod/shop/web") { nodes { id at phase reason eventIds } }
  events(filter: { deploymentId: "prod/shop/web" }) { nodes { id data } }
}`;

const folder = mkdtempSync(join(tmpdir(), 'candor-erasure-'));
const ends: (() => unknown)[] = [];
afterEach(async () => {
  for (const end of ends.splice(0).reverse()) await end();
});
afterAll(() => rmSync(folder, { recursive: true }));

async function start(env = {}) {
  const server = await startServer({
    env: { CANDOR_STALE_AFTER: '1h', CANDOR_DIAGNOSTICS_TIMEOUT: '1h', ...env },
  });
  ends.push(() => server.stop());
  // A new installation notifies only of what follows the planner's first start.
  const url = server.env.CANDOR_DATABASE_URL;
  if (url) await eventually(async () => (await queryOnce(url, 'SELECT FROM webhook_cursor')).length > 0);
  return server;
}

const maintain = (server: TestServer, ...args: string[]) => runCandor(args, server.env);
const dump = (server: TestServer) => runPostgresProgram('pg_dump', server.env.CANDOR_DATABASE_URL);
const linesWith = (text: string, pattern: RegExp) => text.split('\n').filter((line) => pattern.test(line));
const projected = (server: TestServer, { cursor }) =>
  eventually(() => server.graphql(`{ clusters(atLeast: "${cursor}") { name } }`));

/** A list of events waits only briefly for the audit index. */
function indexed(server: TestServer) {
  const caughtUp = 'SELECT FROM audit.checkpoint c, log_head h WHERE c.position::bigint >= h.position';
  return eventually(async () => (await queryOnce(server.env.CANDOR_DATABASE_URL, caughtUp)).length > 0);
}

/** A tenant with something in every table, beside a neighbour. `more` is what else the agent sees of it. */
async function moveIn(server: TestServer, more = []) {
  // The address is refused, so deliveries are recorded and nothing is sent.
  await server.graphql(`mutation {
    each: createWebhook(input: { name: "platform", url: "${server.url}", graceSeconds: 0 }) { secret }
    incidents: createWebhook(input: { name: "on-call", url: "${server.url}", graceSeconds: 0, incidents: true }) { secret }
  }`);
  const token = await server.createToken({
    name: 'private@example.com',
    roles: ['ADMIN'],
    scopes: ['prod/acme-private'],
  });
  const prod = await TestReporter.register(server, 'prod');
  const neighbour = more.length > 0 ? lostNodeReport() : healthyReport();
  await projected(
    server,
    await prod.snapshot([
      ...more,
      crashLoopReport({ namespace: 'acme-private', name: 'private-web' }),
      neighbour,
    ]),
  );
  const id = 'prod/acme-private/private-web';
  await eventually(async () => {
    const { nodes } = (await server.graphql('{ webhookDeliveries { nodes { webhookName subject } } }'))
      .webhookDeliveries;
    return (
      nodes.some(({ subject }) => subject === id) &&
      nodes.some(({ webhookName }) => webhookName === 'on-call')
    );
  });
  await server.graphql(
    `mutation ($manifests: String!) {
      recordIntent(input: { deploymentId: "prod/acme-private/private-db", stack: "private-stack", source: "private-commit", manifests: $manifests, work: [BUILD, APPLY] }) { revision }
      claimWork(input: { kind: BUILD, worker: "private-builder", leaseSeconds: 600, waitSeconds: 60 }) { token }
      requestDiagnostics(deploymentId: "${id}") { id }
      createWebhook(input: { name: "private-chat", url: "${server.url}/private" }) { secret }
      createBadge(input: { deploymentId: "${id}", label: "private" }) { svgUrl }
      createMute(input: { scope: "${id}", seconds: 3600, why: "private reasons" }) { id }
    }`,
    { manifests: MANIFESTS },
    token,
  );
  await server.graphql('mutation { createBadge(input: { stack: "private-stack" }) { svgUrl } }');
  const environment = 'env add private-stage --cluster prod --namespace acme-private --param title=private';
  expect(await server.cli(environment.split(' '))).toMatchObject({ code: 0 });
  return {
    token,
    moveOut: async () =>
      projected(server, await (await TestReporter.register(server, 'prod')).snapshot([neighbour])),
  };
}

async function expectSound(server: TestServer) {
  expect(await maintain(server, 'log', 'verify')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('The log is whole'),
  });
  expect(await maintain(server, 'rebuild')).toMatchObject({ code: 0 });
}

describeWithPostgresPrograms('on PostgreSQL', () => {
  it('lists, refuses while observed, erases every trace, and leaves the neighbours and the log whole', async () => {
    const server = await start();
    const { token, moveOut } = await moveIn(server);
    expect((await server.cli(['erase', SCOPE])).stdout).toMatch(
      /deployment +prod\/acme-private\/private-web +still observed/,
    );
    expect(await server.cli(['erase', SCOPE, '--yes'])).toMatchObject({
      code: 5,
      stderr: expect.stringContaining('still observed: prod/acme-private/private-web.'),
    });

    await moveOut();
    await queryOnce(
      server.env.CANDOR_DATABASE_URL,
      `INSERT INTO told_history SELECT deployment_id, at, version, step, position, rules_version, revision, phase, health,
      previous_phase, previous_health, transition, cause, status FROM read_models.status_history`,
    );
    await indexed(server);
    const before = await server.graphql(NEIGHBOURS);
    const subscription = await server.subscribe('subscription { deploymentStatusChanged { id } }', {}, token);
    expect(JSON.parse((await server.cli(['erase', SCOPE, '--json'])).stdout)).toEqual({
      scope: SCOPE,
      deployments: ['prod/acme-private/private-db', 'prod/acme-private/private-web'],
      clusters: [],
      observed: [],
      tokens: ['private@example.com'],
      webhooks: ['private-chat'],
      badges: expect.arrayContaining(['private-stack', 'prod/acme-private/private-web']),
      mutes: ['prod/acme-private/private-web'],
      environments: ['private-stage'],
    });
    expect(await dump(server)).toMatch(PRIVATE);

    const twice = await Promise.all([1, 2].map(() => server.cli(['erase', SCOPE, '--yes'])));
    expect(twice).toMatchObject([{ code: 0 }, { code: 0 }]);
    expect(linesWith(await dump(server), PRIVATE)).toEqual([]);
    await eventually(() => subscription.closed?.code === 4403);
    await indexed(server);
    expect(await server.graphql(NEIGHBOURS)).toEqual(before);
    expect(await server.graphql('{ phaseCounts { phase count } }')).toEqual({
      phaseCounts: [{ phase: 'RUNNING', count: 1 }],
    });
    const { events } = await server.graphql(
      '{ events(filter: { type: ["ScopeErased"] }) { nodes { actor { name } data } } }',
    );
    expect(events.nodes).toEqual(twice.map(() => ({ actor: { name: 'admin' }, data: { scope: SCOPE } })));

    // The next tenant of that name starts from nothing.
    const id = 'prod/acme-private/private-db';
    const { recordIntent } = await server.graphql(
      `mutation { recordIntent(input: { deploymentId: "${id}", source: "a" }) { revision cursor } }`,
    );
    await projected(server, recordIntent);
    expect(
      await server.graphql(`{ statusHistory(deploymentId: "${id}") { nodes { revision phase } } }`),
    ).toEqual({ statusHistory: { nodes: [{ revision: 1, phase: 'ACCEPTED' }] } });
    await expectSound(server);

    await queryOnce(server.env.CANDOR_DATABASE_URL, `DELETE FROM events WHERE stream = 'deployment-${id}'`);
    expect(await maintain(server, 'log', 'verify')).toMatchObject({
      code: 1,
      stdout: expect.stringContaining('GAP'),
    });
  });

  it('leaves a neighbour its part of an incident that the tenant began', async () => {
    const server = await start();
    const { moveOut } = await moveIn(server, [
      lostNodeReport({ namespace: 'acme-private', name: 'private-api' }),
    ]);
    await moveOut();
    const incidents = async () =>
      (await server.graphql('{ incidents(filter: { open: true }) { nodes { cause memberCount } } }'))
        .incidents.nodes;
    expect(await incidents()).toContainEqual({ cause: 'NODE', memberCount: 2 });
    expect(await server.cli(['erase', SCOPE, '--yes'])).toMatchObject({ code: 0 });
    expect(await incidents()).toEqual([{ cause: 'NODE', memberCount: 1 }]);
    expect(linesWith(await dump(server), PRIVATE)).toEqual([]);
    await expectSound(server);
  });

  it("keeps a neighbour's messages and targets, however alike their names", async () => {
    const server = await start();
    await server.graphql(`mutation {
      incidents: createWebhook(input: { name: "on-call", url: "${server.url}", graceSeconds: 0, incidents: true }) { secret }
      stack: createWebhook(input: { name: "bank", url: "${server.url}", scopes: ["prod/bank"], stack: "web" }) { secret }
      recordIntent(input: { deploymentId: "prod/shop/web", stack: "web", source: "a" }) { revision }
    }`);
    await (await TestReporter.register(server, 'prod')).snapshot([crashLoopReport({ name: 'web-2' })]);
    const kept = () => server.graphql('{ webhooks { name } webhookDeliveries { nodes { id } } }');
    await eventually(async () => (await kept()).webhookDeliveries.nodes.length > 0);
    const before = await kept();
    expect(await server.cli(['erase', 'prod/shop/web', '--yes'])).toMatchObject({ code: 0 });
    expect(await kept()).toMatchObject(before);
  });

  it('erases a retired cluster, and a namespace that an agent watched by name', async () => {
    const server = await start();
    const [old, prod] = [
      await TestReporter.register(server, 'old-private'),
      await TestReporter.register(server, 'prod'),
    ];
    await server.createToken({ roles: ['AGENT'], scopes: ['old-private'] });
    await old.snapshot([healthyReport()]);
    const coverage = {
      namespaces: ['acme-private', 'shop'],
      kinds: ['Pod'],
      unlisted: [{ kind: 'Pod', namespace: 'acme-private', detail: 'private' }],
    };
    await prod.report([], { snapshot: true, completeSnapshot: { coverage, deployments: [] } });
    await expect(server.graphql('mutation { eraseScope(scope: "old-*") { scope } }')).rejects.toMatchObject({
      reason: 'STILL_OBSERVED',
    });
    await server.graphql(`mutation {
      retireCluster(name: "old-private") { name }
      cluster: eraseScope(scope: "old-*") { scope }
      tenant: eraseScope(scope: "${SCOPE}") { scope }
    }`);
    expect(linesWith(await dump(server), PRIVATE)).toEqual([]);
    await expectSound(server);
  });

  it('erases what retention has put into baselines', async () => {
    const server = await start();
    const { moveOut } = await moveIn(server);
    const watcher = await TestReporter.register(server, 'edge');
    const coverage = { namespaces: ['acme-private', 'shop'], kinds: ['Pod'], unlisted: [] };
    await watcher.report([], { snapshot: true, completeSnapshot: { coverage, deployments: [] } });
    await trimBefore(server, await nextInstant(server));
    await moveOut();
    expect(linesWith(await dump(server), /BaselinePart.*private/)).toHaveLength(3);

    expect(await server.cli(['erase', SCOPE, '--yes'])).toMatchObject({ code: 0 });
    expect(linesWith(await dump(server), PRIVATE)).toEqual([]);
    await expectSound(server);
  });

  it("uses EventStoreDB's truncation and deletion, and shows nothing of it even before a scavenge", async () => {
    const eventStore = await startEventStore();
    ends.push(() => eventStore.stop());
    const server = await start({ CANDOR_EVENTSTORE_URL: eventStore.url });
    const { moveOut } = await moveIn(server);
    await (
      await TestReporter.register(server, 'old')
    ).snapshot([healthyReport({ namespace: 'cart', name: 'private-cart' })]);
    await trimBefore(server, await nextInstant(server));
    await moveOut();
    await server.graphql('mutation { retireCluster(name: "old") { name } }');
    await caughtUp(server);
    const before = await server.graphql(NEIGHBOURS);
    for (const scope of [SCOPE, 'old'])
      expect(await server.cli(['erase', scope, '--yes'])).toMatchObject({ code: 0 });

    expect(await server.graphql(NEIGHBOURS)).toEqual(before);
    expect((await server.cli(['erase', SCOPE])).stdout).toContain('Candor holds nothing');
    await expectSound(server);
    const file = join(folder, 'eventstore.jsonl');
    expect(await maintain(server, 'log', 'export', file)).toMatchObject({ code: 0 });
    const ofTenant = /"stream":"[^"]*(private|-old)/;
    expect(
      new Set(linesWith(readFileSync(file, 'utf8'), ofTenant).map((line) => JSON.parse(line).event.type)),
    ).toEqual(new Set(['StreamErased']));
    eventStore.records.scavenge();
    const stored = eventStore.records.all.filter(({ stream }) => !stream.includes('system-'));
    expect(stored.filter(({ data }) => PRIVATE.test(Buffer.from(data).toString()))).toEqual([]);

    // The next tenant of those names starts from nothing.
    await server.restart();
    const agent = await TestReporter.register(server, 'old');
    await projected(
      server,
      await agent.snapshot([healthyReport({ namespace: 'cart', name: 'private-cart', version: 7 })]),
    );
    expect([
      agent.epoch,
      await server.graphql(
        '{ statusHistory(deploymentId: "old/cart/private-cart") { nodes { revision phase } } }',
      ),
    ]).toEqual([1, { statusHistory: { nodes: [{ revision: 1, phase: 'RUNNING' }] } }]);
    await trimBefore(server, await nextInstant(server));
    await expectSound(server);
  });

  it('erases from what release 0.1.0 wrote', async () => {
    const { url, drop } = await createTestDatabase();
    ends.push(drop);
    await queryOnce(url, readFileSync(join(GOLDEN_FOLDER, '0.1.0', 'dump.sql'), 'utf8'));
    const server = await start({ CANDOR_DATABASE_URL: url });
    expect(await dump(server)).toContain('edge/shop/cart');
    await eventually(async () =>
      expect(await server.cli(['erase', 'edge/shop', '--yes'])).toMatchObject({ code: 0 }),
    );
    expect(linesWith(await dump(server), /edge\/shop\//)).toEqual([]);
    await expectSound(server);
  });
});

it('erases on the embedded database, whose export then holds nothing of it and imports', async () => {
  const server = await start({ CANDOR_DATA_DIR: join(folder, 'data') });
  const { moveOut } = await moveIn(server, [
    lostNodeReport({ namespace: 'acme-private', name: 'private-api' }),
  ]);
  await moveOut();
  await expect(server.graphql('mutation { eraseScope(scope: "*/*") { scope } }')).rejects.toThrow(
    'must not be everything',
  );
  expect(await server.cli(['erase', SCOPE, '--yes'])).toMatchObject({ code: 0 });
  await server.kill('SIGTERM');
  const file = join(folder, 'export.jsonl');
  expect(await maintain(server, 'log', 'export', file, '--with-operational')).toMatchObject({ code: 0 });
  expect(linesWith(readFileSync(file, 'utf8'), PRIVATE)).toEqual([]);
  expect(await maintain(server, 'log', 'verify')).toMatchObject({ code: 0 });
  expect(await runCandor(['log', 'import', file], { CANDOR_DATA_DIR: join(folder, 'copy') })).toMatchObject({
    code: 0,
  });
});
