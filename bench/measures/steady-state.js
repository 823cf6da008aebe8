// Measures on a large cluster that has finished its first sync.
import { setTimeout as sleep } from 'node:timers/promises';
import { memoryMb, until } from '../support/candor.js';
import { batchesOf, createRawRows, inLanes, upsertBatch } from '../support/raw-sql.js';
import { elapsedMs, median, quantile, repeat } from '../support/report.js';

const CHANGES_PER_SECOND = 200;
const SAMPLES = 40;
const SNAPSHOTS_PER_MINUTE = 12;
const SOAK_SAMPLES = 60;

const FIELDS = 'id phase reason health message podsReady observedAt';
const QUERIES = {
  one: `query ($id: ID!) { deploymentStatus(id: $id) { ${FIELDS} } }`,
  page: `{ deploymentStatuses(filter: {cluster: "large", phase: [RUNNING]}, first: 100) { totalCount nodes { ${FIELDS} } } }`,
  counts: '{ phaseCounts { phase count } }',
};

async function walBytes(pool, work) {
  const { lsn } = (await pool.query('SELECT pg_current_wal_insert_lsn() AS lsn')).rows[0];
  await work();
  return Number((await pool.query('SELECT pg_current_wal_insert_lsn() - $1 AS bytes', [lsn])).rows[0].bytes);
}

/** Write-ahead log bytes, which every write of any kind passes through. */
export async function idleBytes({ pool }, { idleSeconds }) {
  const idle = await walBytes(pool, () => sleep(idleSeconds * 1000));
  const { rows } = await pool.query(
    `SELECT uid AS id, tracked::json AS data FROM read_models.pods UNION ALL SELECT id, status::json FROM read_models.deployments`,
  );
  const snapshot = () => inLanes(1, batchesOf(rows, 1000), (batch) => upsertBatch(pool, batch));
  await createRawRows(pool);
  await snapshot();
  const rewritten = await walBytes(pool, snapshot);
  await pool.query('DROP TABLE raw_rows');
  return [(idle * 60) / idleSeconds, rewritten * SNAPSHOTS_PER_MINUTE];
}

export async function queryMs(candor, { deployments }, { rounds }) {
  const times = {};
  for (const [name, query] of Object.entries(QUERIES)) {
    const read = () => {
      const index = Math.floor(Math.random() * (deployments - 1));
      return elapsedMs(() =>
        candor.graphql(query, { id: `large/team-${Math.floor(index / 30)}/app-${index}` }),
      );
    };
    await repeat(SAMPLES, read);
    times[name] = await repeat(rounds, async () => median(await repeat(SAMPLES, read)));
  }
  return times;
}

const shows = (change) => (seen) => seen.at >= change.at && seen.podsReady === change.podsReady;

/** From the change in the cluster to the subscriber, one change at a time. */
export async function podEventMs(candor, cluster, { rounds }) {
  let heard = Promise.withResolvers();
  const seen = await candor.watch(() => heard.resolve());
  async function time(large) {
    const change = await cluster.order('flip', { large });
    for (;;) {
      const arrival = seen.findLast((each) => each.id === `large/${change.name}` && shows(change)(each));
      if (arrival) return arrival.at - change.at;
      await (heard = Promise.withResolvers()).promise;
    }
  }
  const pairs = await repeat(rounds, async () => {
    const times = await repeat(SAMPLES / 2, async () => [await time(true), await time(false)]);
    return [0, 1].map((side) => median(times.map((pair) => pair[side])));
  });
  seen.close();
  return pairs;
}

export async function churnP99Ms(candor, cluster, { rounds, churnSeconds }) {
  const seen = await candor.watch();
  const p99s = await repeat(rounds, async () => {
    seen.length = 0;
    const changes = await cluster.order('churn', { perSecond: CHANGES_PER_SECOND, seconds: churnSeconds });
    let delays;
    await until(() => {
      const byId = Map.groupBy(seen, ({ id }) => id);
      delays = changes.map((change) => byId.get(`large/${change.name}`)?.find(shows(change))?.at - change.at);
      return !delays.some(Number.isNaN);
    }, 100);
    return quantile(delays, 0.99);
  });
  seen.close();
  return p99s;
}

/** Memory over the last quarter of a long churn, and over its second quarter, when the caches have filled. */
export async function soak(candor, cluster, { soakSeconds }) {
  const samples = await repeat(SOAK_SAMPLES, async () => {
    await cluster.order('churn', { perSecond: CHANGES_PER_SECOND, seconds: soakSeconds / SOAK_SAMPLES });
    return {
      api: memoryMb(candor.api.child.pid, 'VmRSS'),
      projector: memoryMb(candor.projector.child.pid, 'VmRSS'),
    };
  });
  const quarter = (name, index) =>
    median(batchesOf(samples, SOAK_SAMPLES / 4)[index].map((sample) => sample[name]));
  return Object.fromEntries(['api', 'projector'].map((name) => [name, [quarter(name, 3), quarter(name, 1)]]));
}
