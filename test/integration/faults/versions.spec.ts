import { randomUUID } from 'node:crypto';
import { beforeAll, describe, expect, it } from '@jest/globals';
import pg from 'pg';
import { openStore } from '#database/store';
import { eventually } from '../../support/eventually.js';
import { crashLooping } from '../../support/fake-kubernetes-objects.js';
import { crashLoopReport, healthyReport } from '../../support/observations.js';
import { findProgram, startLocalPostgres } from '../../support/postgres-local.js';
import { describeWithPostgres } from '../../support/postgres.js';
import { buildLaterRelease, buildRelease010, hasRelease010, LATER_EVENT } from '../../support/releases.js';
import { TestReporter } from '../../support/reporter.js';
import { scratchFolder } from '../../support/scratch.js';
import { runCandor, spawnCandor, startServer, type TestServer } from '../../support/server.js';
import { startTcpProxy } from '../../support/tcp-proxy.js';
import { cleanupsAfterEach, metricOf, watchedShop } from '../../support/watched-shop.js';

const LIMITS = { CANDOR_STALE_AFTER: '6s', CANDOR_DEADLINE_GRACE: '1s' };
const inScratch = scratchFolder();
const later = cleanupsAfterEach();

async function start(options: Parameters<typeof startServer>[0], beside?: TestServer) {
  const shared = beside && { CANDOR_DATABASE_URL: beside.env.CANDOR_DATABASE_URL };
  const server = await startServer({ ...options, env: { ...LIMITS, ...shared, ...options.env } });
  later(() => server.stop());
  return server;
}

async function runningShop(api: TestServer, url = api.url, agentBin?: string) {
  const shop = await watchedShop(api, url, agentBin);
  later(shop.stop);
  await shop.until('web', { phase: 'RUNNING' });
  await shop.nextConfirmation();
  return { ...shop, crashWeb: () => shop.kubernetes.put(...shop.web.pods.map((pod) => crashLooping(pod))) };
}

async function balancer(targets: string[]) {
  const proxy = await startTcpProxy(targets);
  later(proxy.close);
  return proxy;
}

describeWithPostgres('beside a later release', () => {
  let bin: string;
  beforeAll(() => void (bin = buildLaterRelease(inScratch('later'))));

  async function appendLaterEvent({ env }: TestServer) {
    const store = await openStore({ databaseUrl: env.CANDOR_DATABASE_URL, dataDir: '' });
    // The sweeper may write to the stream between the read and the append.
    await eventually(async () => {
      const { stream, version, ...last } = await store.log.readLast('deployment-prod/shop/web');
      const events = [{ ...last, id: randomUUID(), type: LATER_EVENT, data: {} }];
      await store.log.append({ stream, expectedVersion: version, events });
    }).finally(() => store.close());
  }

  it('an API refuses a report that it cannot fold, until the agent reaches one that can', async () => {
    const newer = await start({ bin });
    const older = await start({ command: 'api' }, newer);
    const targets = [older.url];
    const shop = await runningShop(newer, (await balancer(targets)).url);
    await appendLaterEvent(newer);
    shop.crashWeb();
    await eventually(() => expect(older.output.stderr).toContain('NEWER_EVENTS'));
    await shop.until('web', { phase: 'UNKNOWN' });

    // Nothing cuts the agent's connections: the refusal itself must send it through the balancer again.
    targets.push(newer.url);
    await shop.until('web', { phase: 'DEGRADED', reason: 'CRASH_LOOP' });
  });

  it('a projector gives up the lease once that release has rebuilt the read models by its command', async () => {
    const older = await start({});
    const shop = await runningShop(older);
    expect(await spawnCandor(['rebuild'], older.env, '', bin).ended).toMatchObject({ code: 0 });
    await start({ bin, command: 'projector' }, older);
    shop.crashWeb();
    await shop.until('web', { phase: 'DEGRADED', reason: 'CRASH_LOOP' });
  });

  it('a report that nobody could fold holds up no other, and is never green after the upgrade', async () => {
    const server = await start({});
    const shop = await runningShop(server);
    await appendLaterEvent(server);
    await shop.until('web', { phase: 'UNKNOWN', reason: 'PROJECTION_FAILED' });
    shop.crashWeb();
    await shop.nextConfirmation();
    await shop.until('cart', { phase: 'RUNNING' });

    shop.agent.child.kill('SIGSTOP');
    server.bin = bin;
    await server.restart({ CANDOR_STALE_AFTER: '10m' });
    await shop.until('web', { phase: 'UNKNOWN', reason: 'UNREADABLE', freshness: 'FRESH' });
    shop.agent.child.kill('SIGCONT');
    await shop.until('web', { phase: 'DEGRADED', reason: 'CRASH_LOOP' });
  });
});

(hasRelease010 && findProgram('initdb') ? describe : describe.skip)('beside release 0.1.0', () => {
  let bin: string;
  beforeAll(async () => void (bin = await buildRelease010(inScratch('0.1.0'))));

  it('its agent goes on through an upgrade, and is asked for a snapshot after a loss', async () => {
    const postgres = await startLocalPostgres();
    later(postgres.stop);
    const server = await start({ bin, env: { CANDOR_DATABASE_URL: postgres.url } });
    const shop = await runningShop(server, server.url, bin);
    await server.kill('SIGTERM');
    server.bin = undefined;
    await server.restart();
    await shop.nextConfirmation();
    await shop.until('web', { phase: 'RUNNING', desiredRevision: 1 });

    const { epoch } = (await shop.cluster()).operator;
    const failOver = await postgres.laggingStandby();
    shop.kubernetes.delete(...shop.cart.objects);
    await shop.untilGone('cart');
    await shop.nextConfirmation();
    expect((await shop.cluster()).operator.epoch).toBe(epoch);
    await failOver();
    await shop.nextConfirmation();
    expect(await shop.status('cart')).toBeNull();
  });

  it('its projector keeps statuses current under load until ours has rebuilt them', async () => {
    const oldApi = await start({ bin, command: 'api', env: { CANDOR_STALE_AFTER: '1h' } });
    const beside = (options) => start({ env: { CANDOR_STALE_AFTER: '1h' }, ...options }, oldApi);
    const oldProjector = await beside({ bin, command: 'projector' });
    const names = Array.from({ length: 600 }, (_, at) => `app-${at}`);
    const agent = await TestReporter.register(oldApi, 'prod');
    await agent.snapshot(names.map((name) => healthyReport({ name })));

    let [loading, rounds] = [true, 0];
    const readers = [oldApi];
    const READ = `query ($cursor: String, $id: ID!) {
      deploymentStatus(id: $id, atLeast: $cursor) { phase }
      phaseCounts { phase count }
      statusHistory(deploymentId: $id) { nodes { at phase reason } }
    }`;
    const told = new Map();
    const load = (async () => {
      for (; loading; rounds += 1) {
        const crashing = names.slice((rounds % 30) * 20).slice(0, 20);
        const { cursor } = await agent.report(
          crashing.map((name) => crashLoopReport({ name, version: 2 + rounds })),
        );
        const id = `prod/shop/${crashing[0]}`;
        for (const reader of readers) {
          const data = await eventually(() => reader.graphql(READ, { cursor, id }));
          expect(data.deploymentStatus.phase).toBe('FAILED');
          expect(data.phaseCounts.map(({ phase }) => phase)).not.toContain('UNKNOWN');
          told.set(id, data.statusHistory.nodes);
        }
      }
    })();
    const moreRounds = (until = rounds + 3) => Promise.race([load, eventually(() => rounds >= until)]);
    later(() => ((loading = false), load.catch(() => undefined)));
    await moreRounds();

    // No rebuild can begin while this is held, so it stands for a long one.
    const holder = new pg.Client(oldApi.env.CANDOR_DATABASE_URL);
    await holder.connect();
    later(() => holder.end());
    const api = await beside({ command: 'api' });
    await holder.query('SELECT pg_advisory_lock(47800002)');
    const projector = await beside({ command: 'projector' });
    const readiness = async () => (await fetch(`${projector.url}/readyz`)).status;
    readers.push(api);
    await eventually(() => projector.output.stderr.includes('Rebuilding the read models'));
    await moreRounds();
    expect(await readiness()).toBe(503);
    const FIND = `{ deploymentStatuses(filter: {search: "app-59"}) { totalCount } healthGroups(by: STACK) { totalCount } }`;
    const found = { deploymentStatuses: { totalCount: 11 }, healthGroups: { totalCount: 1 } };
    expect(await api.graphql(FIND)).toEqual(found);
    for (const field of ['incidents', 'changes', 'report'])
      await expect(api.graphql(`{ ${field} { pageInfo { hasNextPage } } }`)).rejects.toMatchObject({
        reason: 'UPGRADING',
      });

    // A lease that is free for a moment must go back to the release that can use it.
    await oldProjector.kill('SIGTERM');
    await oldProjector.restart();
    await moreRounds();

    // As pg_dump does, this keeps the old tables from being dropped.
    await holder.query('BEGIN; SELECT FROM read_models.deployments LIMIT 1; SELECT pg_advisory_unlock_all()');
    await eventually(async () => (await readiness()) === 200);
    await moreRounds();
    await holder.query('COMMIT');
    expect((await api.graphql('{ incidents { nodes { id } } }')).incidents.nodes).not.toEqual([]);
    await oldProjector.kill('SIGTERM');
    await moreRounds();
    loading = false;
    await load;

    expect(await api.graphql(FIND)).toEqual(found);
    for (const [id, nodes] of told) {
      const { statusHistory } = await api.graphql(READ, { id });
      expect(statusHistory.nodes.slice(0, nodes.length)).toEqual(nodes);
    }
    const { code, stdout, stderr } = await runCandor(['log', 'verify'], api.env);
    expect(code && stdout + stderr).toBe(0);
  });

  it('its API serves this agent in turn with ours, and one snapshot brings the fields that it dropped', async () => {
    const ours = await start({});
    const theirs = await start({ bin, command: 'api' }, ours);
    const targets = [theirs.url];
    const proxy = await balancer(targets);
    const shop = await runningShop(ours, proxy.url);
    shop.crashWeb();
    await shop.until('web', { phase: 'DEGRADED', reason: 'CRASH_LOOP' });

    targets[0] = ours.url;
    proxy.cut();
    await shop.nextConfirmation();
    await shop.until('cart', { phase: 'RUNNING' });
    await eventually(() =>
      metricOf(ours, 'candor_api_requests_total{field="confirmView",code="OK"}').then(Boolean),
    );
    expect(
      await metricOf(ours, 'candor_snapshot_requests_total{cluster="prod",cause="VIEW_DIVERGED"}'),
    ).toBeLessThanOrEqual(1);
    await shop.nextConfirmation();
    await shop.until('web', { phase: 'DEGRADED', reason: 'CRASH_LOOP' });
  });
});
