import { setTimeout as sleep } from 'node:timers/promises';
import { until } from '../support/candor.js';
import {
  batchesOf,
  createRawEvents,
  createRawRows,
  inLanes,
  insertBatch,
  upsertBatch,
} from '../support/raw-sql.js';
import { elapsedMs, nowMs, quantile } from '../support/report.js';
import { isBroken, rolloutOf, withReadiness } from './reports.js';

const BATCH_ROWS = 1000;
/** Clusters that send their rollouts at once. */
const ROLLING_CLUSTERS = 4;
const WARM_UP_MS = 2000;

/** Until nothing is starting, and the audit index has it all. */
export async function quiet(candor) {
  await candor.projected();
  await until(
    async () =>
      !(await candor.graphql('{ phaseCounts { phase } }')).phaseCounts.some(
        ({ phase }) => phase === 'STARTING',
      ),
    250,
  );
  await candor.indexed();
}

/** Each round takes other deployments, which neither process has lately seen. Gives events a second, and those of raw `pg`. */
export async function rollouts({ candor, agents }, round, count) {
  const { pool, log } = candor;
  const each = Math.min(250, Math.floor(agents[0].reports.length / 8));
  const indexes = Array.from({ length: each }, (_, at) => round * each + at).filter(
    (index) => !isBroken(index),
  );
  const plans = agents.slice(0, Math.ceil(count / each)).map((agent) => {
    const steps = indexes.map((index) => rolloutOf(agent.reports[index]));
    return { agent, steps: [0, 1].map((step) => indexes.map((index, at) => [index, steps[at][step]])) };
  });
  await quiet(candor);
  const start = await log.head();
  let end;
  const ms = await elapsedMs(async () => {
    await inLanes(ROLLING_CLUSTERS, plans, async ({ agent, steps }) => {
      for (const step of steps) await agent.change(step);
    });
    end = await log.head();
    await candor.projected();
  });
  await quiet(candor);
  const events = (await log.readAll(start, 1e7)).filter(
    ({ position, stream }) => position <= end && stream.startsWith('deployment-'),
  );
  await createRawEvents(pool);
  await createRawRows(pool);
  const rawMs = await elapsedMs(() =>
    inLanes(1, batchesOf(events, BATCH_ROWS), async (batch) => {
      await insertBatch(pool, batch);
      await upsertBatch(
        pool,
        batch.map(({ stream, version, data }) => ({ id: `${stream}/${version}`, data })),
      );
    }),
  );
  await pool.query('DROP TABLE raw_events, raw_rows');
  return [ms, rawMs].map((each) => (events.length * 1000) / each);
}

/** Pods of deployments all over the fleet lose their readiness, and regain it. A change counts from when it is due. */
export async function churnP99Ms({ candor, agents }, perSecond, seconds) {
  const waiting = new Map();
  const latencies = [];
  const subscription = await candor.watch(({ id, podsReady, at }) => {
    const change = waiting.get(id);
    if (change?.podsReady !== podsReady) return;
    waiting.delete(id);
    if (change.counts) latencies.push(at - change.dueAt);
    change.seen();
  });
  const size = agents[0].reports.length;
  const [unready, busy] = [[], new Set()];
  const startAt = nowMs();
  for (
    let made = 0;
    made < (perSecond * (seconds * 1000 + WARM_UP_MS)) / 1000 || unready.length > 0;
    made += 1
  ) {
    const dueAt = startAt + (made * 1000) / perSecond;
    const earlyMs = dueAt - nowMs();
    if (earlyMs > 0) await sleep(earlyMs);
    const ending = dueAt > startAt + seconds * 1000 + WARM_UP_MS;
    const regains = unready.length > 0 && (ending || made % 2 === 1);
    let target = regains ? unready.shift() : null;
    while (!target) {
      const [agent, index] = [
        agents[Math.floor(Math.random() * agents.length)],
        Math.floor(Math.random() * size),
      ];
      const { namespace, name } = agent.reports[index];
      const id = `${agent.cluster}/${namespace}/${name}`;
      if (!isBroken(index) && !busy.has(id)) target = { agent, index, id };
    }
    const { agent, index, id } = target;
    busy.add(id);
    const seen = () => (regains ? busy.delete(id) : unready.push(target));
    waiting.set(id, {
      podsReady: regains ? 5 : 4,
      dueAt,
      counts: dueAt > startAt + WARM_UP_MS && !ending,
      seen,
    });
    agent.changePod(index, withReadiness(agent.reports[index].pods[0], regains));
  }
  await until(() => {
    for (const { agent, index } of unready.splice(0))
      agent.changePod(index, withReadiness(agent.reports[index].pods[0], true));
    return waiting.size === 0;
  });
  await subscription.close();
  return quantile(latencies, 0.99);
}

/** The greatest age that a reader saw of the first cluster's evidence, while all the others sent a new snapshot. */
export async function oldestDuringRestart({ candor, agents: [steady, ...others] }) {
  let oldestMs = 0;
  let running = true;
  const restart = Promise.all(others.map((agent) => agent.start())).finally(() => (running = false));
  const query = 'query ($cluster: String!) { clusterHealth(cluster: $cluster) { cluster { confirmedAt } } }';
  const token = await candor.createToken(['VIEWER']);
  while (running) {
    const { clusterHealth } = await candor.graphql(query, { cluster: steady.cluster }, token);
    oldestMs = Math.max(oldestMs, Date.now() - Date.parse(clusterHealth.cluster.confirmedAt));
    await sleep(250);
  }
  await restart;
  return oldestMs;
}
