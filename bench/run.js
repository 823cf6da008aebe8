// Measures Candor against baselines taken in the same run. The method is in docs/performance.md.
import { parseArgs } from 'node:util';
import { startLocalPostgres } from '../test/support/postgres-local.js';
import { findRealCluster } from './cluster/real-cluster.js';
import { appends } from './measures/appends.js';
import { fleet } from './measures/fleet.js';
import { history } from './measures/history.js';
import { latency } from './measures/latency.js';
import { retention } from './measures/retention.js';
import { rollout } from './measures/rollout.js';
import { scale } from './measures/scale.js';
import { report } from './measures/service-report.js';
import { startup } from './measures/startup.js';
import { throughput } from './measures/throughput.js';
import { note, printTable } from './support/report.js';
import { Scope } from './support/scope.js';

/** The real cluster comes last, as it takes processor time from whatever runs beside it. */
const MEASURES = { appends, throughput, scale, fleet, history, report, retention, startup, latency, rollout };
const FULL = {
  rounds: 5,
  syncRounds: 3,
  deployments: 30_000,
  burstDeployments: 8000,
  churnSeconds: 10,
  idleSeconds: 60,
  soakSeconds: 600,
  latencyRounds: 3,
  packedDeployments: 200,
  together: 4,
  yearDeployments: 20,
  days: 365,
  clusters: 100,
  clusterDeployments: 2000,
  rollouts: 4000,
};
const QUICK = { ...FULL, rounds: 3, latencyRounds: 1 };
/** These are short at their full size. At a small one, fixed costs would decide the others' ratios. */
const QUICK_MEASURES = ['appends', 'history', 'startup', 'latency'];

const { values: flags } = parseArgs({
  options: {
    quick: { type: 'boolean' },
    json: { type: 'boolean' },
    only: { type: 'string' },
    set: { type: 'string', multiple: true },
  },
});
const names = flags.only?.split(',') ?? (flags.quick ? QUICK_MEASURES : Object.keys(MEASURES));
const plan = { ...(flags.quick ? QUICK : FULL) };
for (const [name, value] of (flags.set ?? []).map((pair) => pair.split('='))) {
  if (!(name in plan) || !(Number(value) >= 0))
    refuse(`--set takes NAME=NUMBER, for one of: ${Object.keys(plan).join(', ')}`);
  plan[name] = Number(value);
}
if (!names.every((name) => name in MEASURES))
  refuse(`--only takes some of: ${Object.keys(MEASURES).join(',')}`);

const results = await Scope.run(async (scope) => {
  const postgres = await startLocalPostgres();
  scope.defer(() => postgres.stop());
  for (const signal of ['SIGINT', 'SIGTERM'])
    process.once(signal, () => Scope.closeAll().finally(() => process.exit(130)));

  let found;
  const realCluster = () => (found ??= findRealCluster(scope));
  const rows = [];
  for (const name of names) {
    note(`Measuring ${name}`);
    // To save time, it starts beside a measure whose two sides take turns and so suffer alike.
    if (flags.quick && name === 'startup' && names.includes('latency')) realCluster();
    rows.push(
      ...(await Scope.run((inner) =>
        MEASURES[name]({ scope: inner, postgresUrl: postgres.url, plan, realCluster }),
      )),
    );
  }
  return rows;
});

if (flags.json) console.log(JSON.stringify(results, null, 2));
else printTable(results);
if (results.some(({ met, skipped }) => !met && !skipped)) process.exitCode = 1;

function refuse(message) {
  console.error(`error: ${message}`);
  process.exit(2);
}
