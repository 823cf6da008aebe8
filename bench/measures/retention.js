import { openStore } from '#database/store';
import { DAY_MS, MINUTE_MS } from '#domain/time';
import { verifyStore } from '#archive/verify-log';
import { createDatabase } from '../support/candor.js';
import { note, result } from '../support/report.js';
import { SimulatedServer } from '../year/server.js';
import { cronRuns, rollout } from '../year/workloads.js';

const KEEP_MS = 30 * DAY_MS;
const SETTLED_DAY = 60;
const ROLLOUT_LIMIT_BYTES = 8000;
/** A deployment's state grows until it holds its latest 21 revisions. */
const WARM_DAYS = 22;
const ROLLOUT_DAYS = 30;

const SIZES = `SELECT relnamespace::regnamespace || '.' || relname AS name, pg_total_relation_size(oid) AS bytes FROM pg_class
  WHERE relkind = 'r' AND relnamespace::regnamespace::text IN ('public', 'read_models', 'audit')`;

export async function retention({ scope, postgresUrl, plan }) {
  const open = async () => {
    const { url, pool } = await createDatabase(scope, postgresUrl);
    const store = await openStore({ databaseUrl: url, dataDir: '' });
    scope.defer(() => store.close());
    const sizes = async () => new Map((await pool.query(SIZES)).rows.map(({ name, bytes }) => [name, bytes]));
    return { pool, store, sizes, server: await SimulatedServer.open(store) };
  };
  return [await rolloutBytes(await open(), plan), await year(await open(), plan)];
}

const sum = (sizes) => sizes.values().reduce((total, bytes) => total + bytes);

/** Rollouts that run together share packs, which then compress less well. */
function release(server, day, deployments, together) {
  for (let app = 0; app < deployments; app += 1) {
    const start = server.now + Math.floor(app / together) * MINUTE_MS + (app % together) * 137;
    server.observe(rollout(`app-${app}`, day, start));
  }
}

/** What the tables and their indexes grow by, with no dead rows in them. */
async function rolloutBytes({ pool, sizes, server }, { packedDeployments, together }) {
  const after = async (first, last) => {
    for (let day = first; day <= last; day += 1) {
      release(server, day, packedDeployments, together);
      await server.endDay();
    }
    await pool.query('VACUUM FULL');
    return sizes();
  };
  const [before, later] = [await after(0, WARM_DAYS), await after(WARM_DAYS + 1, WARM_DAYS + ROLLOUT_DAYS)];
  const each = new Map(
    later
      .entries()
      .map(([name, bytes]) => [name, (bytes - before.get(name)) / ROLLOUT_DAYS / packedDeployments]),
  );
  for (const [name, bytes] of each) if (bytes >= 100) note(`${name}: ${Math.round(bytes)} bytes a rollout`);
  return result('What a three-replica rollout keeps, against 8 kB', [[sum(each), ROLLOUT_LIMIT_BYTES]], {
    atMost: 1,
    unit: 'bytes',
  });
}

/** The size on disk. A plain `VACUUM` each day stands in for autovacuum, which a day of seconds gives no time. */
async function year({ pool, store, sizes, server }, { yearDeployments, together, days }) {
  const megabytes = [];
  for (let day = 1; day <= days; day += 1) {
    release(server, day - 1, yearDeployments, together);
    server.observe(cronRuns('task', server.now));
    await server.endDay();
    await server.trim(KEEP_MS);
    await pool.query('VACUUM (ANALYZE)');
    megabytes[day] = sum(await sizes()) / 1e6;
    if (day % 30 === 0) note(`Day ${day}: ${Math.round(megabytes[day])} MB`);
  }
  const { problems } = await verifyStore(store);
  if (problems.length > 0) throw new Error(problems[0].message);
  return result(
    `The database on day ${days} with 30 days kept, against day ${SETTLED_DAY}`,
    [[megabytes[days], megabytes[Math.min(SETTLED_DAY, days)]]],
    { atMost: 1.2, unit: 'MB' },
  );
}
