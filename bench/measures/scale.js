import { startLargeCluster } from '../cluster/large-cluster.js';
import { snapshotReports } from '../cluster/objects.js';
import { memoryMb, startCandor, until } from '../support/candor.js';
import { elapsedMs, median, note, repeat, result } from '../support/report.js';
import { registerReporter } from '../support/reporter.js';
import { Scope } from '../support/scope.js';
import { churnP99Ms, idleBytes, podEventMs, queryMs, soak } from './steady-state.js';

const MEMORY_LIMIT_MB = 512;
const STALE_AFTER_MS = 30_000;
const CONFIRM_EVERY_MS = 5000;

export async function scale({ postgresUrl, plan }) {
  const tenth = await Scope.run((scope) => atSize(scope, postgresUrl, plan, plan.deployments / 10, false));
  const full = await Scope.run((scope) => atSize(scope, postgresUrl, plan, plan.deployments, true));

  const againstTenth = (measure, pick) =>
    result(
      measure,
      pick(full).map((value, round) => [value, pick(tenth)[round]]),
      { atMost: 2, unit: 'ms' },
    );
  const bySync = (pick) => full.syncs.map(pick);
  return [
    againstTenth(
      'Pod change to subscriber at 200 a second, p99, against a tenth of the size',
      (size) => size.churn,
    ),
    result(
      'First sync',
      bySync((sync) => [sync.ms / 1000, sync.bareMs / 1000]),
      { atMost: 6, unit: 's' },
    ),
    result('Database bytes written in an idle minute', [full.idle], { atMost: 1e-4, unit: 'bytes' }),
    againstTenth('One status, against a tenth of the size', (size) => size.queries.one),
    againstTenth('A filtered page, against a tenth of the size', (size) => size.queries.page),
    againstTenth('Phase counts, against a tenth of the size', (size) => size.queries.counts),
    result('One pod event in the DaemonSet, against a 5-pod Deployment', full.podEvents, {
      atMost: 2,
      unit: 'ms',
    }),
    result('Agent memory', [[full.peakMb.agent, full.keeperMb]], { atMost: 0.3, unit: 'MB' }),
    ...['api', 'projector'].map((name) =>
      result(`Peak memory of the ${name}`, [[full.peakMb[name], MEMORY_LIMIT_MB]], { atMost: 1, unit: 'MB' }),
    ),
    ...Object.entries(full.soak).map(([name, pair]) =>
      result(`Memory of the ${name} at the end of the churn, against its middle`, [pair], {
        atMost: 1.1,
        unit: 'MB',
      }),
    ),
    result(
      "Another cluster's oldest evidence during a first sync, against the limit",
      [[Math.max(...bySync((sync) => sync.neighbourAgeMs)), STALE_AFTER_MS]],
      { atMost: 1, unit: 'ms' },
    ),
  ];
}

async function atSize(scope, postgresUrl, plan, deployments, isFull) {
  const cluster = await startLargeCluster(scope, deployments);
  note(`A cluster of ${deployments} deployments is up`);
  const keeperMb = isFull && (await cluster.runBareClient('keep'));
  const syncs = await repeat(isFull ? plan.syncRounds - 1 : 0, () =>
    Scope.run((inner) => firstSync(inner, postgresUrl, cluster)),
  );
  syncs.push(await firstSync(scope, postgresUrl, cluster));
  const { candor, agent } = syncs.at(-1);

  await candor.indexed();
  // Autovacuum would do the same within the minute, in the midst of some measure.
  await candor.pool.query('VACUUM ANALYZE');

  const idle = isFull && (await idleBytes(candor, plan));
  const queries = await queryMs(candor, cluster, plan);
  const podEvents = isFull && (await podEventMs(candor, cluster, plan));
  const churn = await churnP99Ms(candor, cluster, plan);
  const soaked = isFull && plan.soakSeconds > 0 ? await soak(candor, cluster, plan) : {};
  const processes = Object.entries({ agent, api: candor.api, projector: candor.projector });
  const peakMb = Object.fromEntries(processes.map(([name, { child }]) => [name, memoryMb(child.pid)]));

  const podsReady = await cluster.order('podsReady');
  await until(
    async () =>
      (await candor.graphql('{ clusterHealth(cluster: "large") { podsReady } }')).clusterHealth.podsReady ===
      podsReady,
  );
  await candor.verify();
  note(`Checked ${deployments} deployments; first sync ${median(syncs.map(({ ms }) => Math.round(ms)))} ms`);
  return { keeperMb, syncs, idle, queries, podEvents, churn, soak: soaked, peakMb };
}

async function firstSync(scope, postgresUrl, cluster) {
  const bareMs = await elapsedMs(() => cluster.runBareClient('discard'));
  const candor = await startCandor(scope, postgresUrl);
  const neighbour = await startNeighbour(candor);
  let agent;
  let neighbourAgeMs = 0;
  const ms = await elapsedMs(async () => {
    agent = candor.run('agent', '--cluster', 'large', '--kubeconfig', cluster.kubeconfig);
    await until(async () => {
      if (agent.child.exitCode !== null) throw new Error(agent.output());
      await neighbour.confirmIfDue();
      const { clusters, phaseCounts } = await candor.graphql(
        '{ clusters { name confirmedAt } phaseCounts(filter: {cluster: "large"}) { phase count } }',
      );
      const confirmedAt = Object.fromEntries(
        clusters.map((each) => [each.name, Date.parse(each.confirmedAt)]),
      );
      neighbourAgeMs = Math.max(neighbourAgeMs, Date.now() - confirmedAt.neighbour);
      return (
        confirmedAt.large &&
        phaseCounts.some(({ phase, count }) => phase === 'RUNNING' && count === cluster.deployments)
      );
    }, 100);
  });
  return { ms, bareMs, neighbourAgeMs, candor, agent };
}

async function startNeighbour(candor) {
  const reporter = await registerReporter(candor, 'neighbour');
  const reports = snapshotReports(1);
  await reporter.send(reporter.body({ snapshot: true, deployments: reports }));
  await reporter.endSnapshot(reports);
  await reporter.confirm();
  await candor.projected();
  let confirmedAt = Date.now();
  return {
    async confirmIfDue() {
      if (Date.now() - confirmedAt < CONFIRM_EVERY_MS) return;
      confirmedAt = Date.now();
      await reporter.confirm();
    },
  };
}
