import { SyntheticAgent } from '../fleet/agent.js';
import { churnP99Ms, oldestDuringRestart, quiet, rollouts } from '../fleet/load.js';
import { oneStatus, overviewRequests, tenantMs, timeOf, underCostlyQueries } from '../fleet/queries.js';
import { clusterReports } from '../fleet/reports.js';
import { memoryMb, startCandor } from '../support/candor.js';
import { inLanes } from '../support/raw-sql.js';
import { elapsedMs, median, note, repeat, result } from '../support/report.js';
import { Scope } from '../support/scope.js';

const MEMORY_LIMIT_MB = 512;
const STALE_AFTER_MS = 30_000;
const POLL_MS = 5000;
const CHANGES_PER_CLUSTER = 10;
const JOINING_CLUSTERS = 3;

export async function startFleet(scope, postgresUrl, clusters, reports) {
  const fleet = { candor: await startCandor(scope, postgresUrl), agents: [] };
  scope.defer(() => Promise.all(fleet.agents.map((agent) => agent.stop())));
  const ms = await elapsedMs(async () => {
    await addClusters(fleet, clusters, reports);
    await fleet.candor.projected();
  });
  note(`First sync of ${clusters} clusters of ${reports.length} deployments: ${Math.round(ms / 1000)} s`);
  await quiet(fleet.candor);
  // Autovacuum would do the same within the minute, in the midst of some measure.
  await fleet.candor.pool.query('VACUUM ANALYZE');
  return fleet;
}

/** A few at a time, and no faster than the projector, as a fleet is attached. */
function addClusters({ candor, agents }, count, reports) {
  const added = Array.from(
    { length: count },
    (_, at) => new SyntheticAgent(candor, `cluster-${agents.length + at}`, reports),
  );
  agents.push(...added);
  return inLanes(JOINING_CLUSTERS, added, async (agent) => {
    await agent.start();
    if (reports.length > 1) await candor.projected();
  });
}

export async function fleet({ scope, postgresUrl, plan }) {
  const { clusters, clusterDeployments, syncRounds: rounds, churnSeconds } = plan;
  const reports = clusterReports(clusterDeployments);
  const churn = (of) =>
    repeat(rounds, () => churnP99Ms(of, of.agents.length * CHANGES_PER_CLUSTER, churnSeconds));
  const tenth = await Scope.run(async (inner) => {
    const small = await startFleet(inner, postgresUrl, Math.ceil(clusters / 10), reports);
    const p99s = await churn(small);
    await small.candor.verify();
    return p99s;
  });

  const full = await startFleet(scope, postgresUrl, clusters, reports);
  const { candor } = full;
  const rows = [await overview(full, plan), await costliest(full, plan)];

  const p99s = await churn(full);
  const measure = `Pod change to subscriber at ${clusters * CHANGES_PER_CLUSTER} a second, p99`;
  rows.push(
    result(
      `${measure}, against a tenth of the size and rate`,
      p99s.map((ms, round) => [ms, tenth[round]]),
      { atMost: 2, unit: 'ms' },
    ),
    result(
      `${measure}, against a poll every 5 s`,
      p99s.map((ms) => [ms, POLL_MS]),
      { atMost: 1 / 25, unit: 'ms' },
    ),
    result(
      'Rollouts of existing deployments, from report to read model',
      await repeat(rounds, (round) => rollouts(full, round, plan.rollouts)),
      {
        atLeast: 0.5,
        unit: 'events/s',
      },
    ),
    result(
      "One cluster's oldest evidence while all other agents restart, against the limit",
      [[await oldestDuringRestart(full), STALE_AFTER_MS]],
      {
        atMost: 1,
        unit: 'ms',
      },
    ),
    await tenant(full, reports, plan),
  );
  for (const name of ['api', 'projector'])
    rows.push(
      result(
        `Peak memory of the ${name} with the fleet`,
        [[memoryMb(candor[name].child.pid), MEMORY_LIMIT_MB]],
        { atMost: 1, unit: 'MB' },
      ),
    );
  return rows;
}

export async function overview(fleet, { syncRounds }) {
  const measured = [];
  for (const [name, request] of Object.entries(await overviewRequests(fleet))) {
    const rounds = await repeat(syncRounds, async () => [
      await timeOf(request),
      await timeOf(() => oneStatus(fleet), 21),
    ]);
    measured.push({ name, rounds, ratio: median(rounds.map(([ms, one]) => ms / one)) });
    note(`${name}: ${median(rounds.map(([ms]) => ms)).toFixed(1)} ms, ${measured.at(-1).ratio.toFixed(1)}×`);
  }
  const [slowest] = measured.sort((a, b) => b.ratio - a.ratio);
  return result(`The overview's slowest query (${slowest.name}), against one status`, slowest.rounds, {
    atMost: 25,
    unit: 'ms',
  });
}

export async function costliest(fleet, { churnSeconds }) {
  const alone = await timeOf(() => oneStatus(fleet), 200);
  const under = Object.entries(await underCostlyQueries(fleet, churnSeconds / 2));
  for (const [name, { p99, slowest }] of under)
    note(`One status under ${name}: p99 ${p99.toFixed(1)} ms, slowest ${slowest.toFixed(0)} ms`);
  const [[name, { slowest }]] = under.sort((a, b) => b[1].slowest - a[1].slowest);
  return result(
    `The slowest status while another token runs the costliest query (${name}), against one alone`,
    [[slowest, alone]],
    { atMost: 50, unit: 'ms' },
  );
}

/** The clusters that are added have one deployment each, and confirm like the rest. */
export async function tenant(fleet, [report], { clusters, syncRounds }) {
  const { candor } = fleet;
  await addClusters(fleet, 1, [{ ...report, namespace: 'tenant' }]);
  const tokens = [
    await candor.createToken(['VIEWER'], [`${fleet.agents.at(-1).cluster}/tenant`]),
    await candor.createToken(['VIEWER'], ['*/tenant']),
  ];
  const measure = async () => {
    await quiet(candor);
    return repeat(syncRounds, () => tenantMs(candor, tokens));
  };
  const before = await measure();
  await addClusters(fleet, 9 * clusters - 1, [report]);
  const after = await measure();
  return result(
    `A tenant's list and counts at ${10 * clusters} clusters, against ${clusters}`,
    after.map((ms, round) => [ms, before[round]]),
    { atMost: 1.5, unit: 'ms' },
  );
}
