import type { Sql } from '#database/database';
import { Parameters, withinScopes } from '#database/parameters';
import { baselineStream, clusterStream, confirmationStream } from '#domain/events/streams';
import { INCIDENT_ID_PREFIX } from '#domain/incidents/open-incidents';
import { TABLE_NAMES, TABLES } from '#engine/fold/rows';
import { clusterRow } from '#engine/fold/saved-rows';
import { deleteSubjects } from '#events/packs/write-packs';
import { INDEX } from '#read-models/audit/packed-index';
import { findCheckpoint } from '#read-models/statuses/checkpoint';
import { readClusters } from '#read-models/statuses/clusters';
import { HISTORY } from '#read-models/statuses/packed-history';
import { LIVE_SCHEMA } from '#read-models/statuses/schema';
import type { Plan } from './plan.js';
import { coverageWithout } from './redact.js';

const PROJECTED = TABLE_NAMES.filter((table) => 'deployment_id' in TABLES[table].columns).map(
  (table) => `${LIVE_SCHEMA}.${table}`,
);

const BESIDE_THE_LOG = ['manifests', 'told_history', 'told_through'];

const idsOf = (things: { id: string }[]): string[] => things.map(({ id }) => id);

export async function sharesAnIncident(sql: Sql, plan: Plan): Promise<boolean> {
  const shared = await sql.query(
    `SELECT FROM read_models.incident_members GROUP BY incident_id
     HAVING bool_or(deployment_id = ANY($1::text[])) AND NOT bool_and(deployment_id = ANY($1::text[])) LIMIT 1`,
    [plan.deployments],
  );
  return shared.length > 0;
}

/** Call it while the incidents' members are still there. */
export async function deleteNotifications(sql: Sql, { deployments, clusters }: Plan): Promise<void> {
  // A round of planning that is under way is then refused, and begins again.
  await sql.query('UPDATE webhook_cursor SET writer = 0');
  for (const [table, text] of [
    ['webhook_deliveries', 'body'],
    ['webhook_subjects', 'conversation'],
  ]) {
    // A silence has no stored members, so its messages are searched for whole ids.
    await sql.query(
      `DELETE FROM ${table} WHERE subject = ANY($1::text[] || $2::text[])
         OR subject IN (SELECT incident_id FROM read_models.incident_members WHERE deployment_id = ANY($1::text[]))
         OR (starts_with(subject, $3) AND (split_part(subject, '_', 2) = ANY($2::text[])
           OR regexp_split_to_array(${text}, '[^\\w.:~/-]+') && $1::text[]))`,
      [deployments, clusters, INCIDENT_ID_PREFIX],
    );
  }
}

/** All of these deployments' rows but their statuses, states and packed audit entries. */
export async function deleteRowsOf(sql: Sql, ids: string[]): Promise<void> {
  for (const table of [...PROJECTED, ...BESIDE_THE_LOG, 'audit.events', 'diagnostics'])
    await sql.query(`DELETE FROM ${table} WHERE deployment_id = ANY($1::text[])`, [ids]);
  await deleteSubjects(sql, HISTORY, ids);
}

/** All but the statuses and what the projector holds in memory, which `deleteStatuses` takes. */
export async function deleteRows(sql: Sql, plan: Plan): Promise<void> {
  await deleteRowsOf(sql, plan.deployments);
  await deleteSubjects(sql, INDEX, plan.deployments);
  await sql.query('DELETE FROM read_models.baselines WHERE stream = ANY($1::text[])', [
    plan.clusters.map(clusterStream),
  ]);
  await sql.query('DELETE FROM audit.events WHERE cluster = ANY($1::text[]) AND deployment_id IS NULL', [
    plan.clusters,
  ]);

  // These can outlast their deployment's events, as after a refused intent or lost writes.
  const parameters = new Parameters();
  const inScope = withinScopes('deployment_id', [plan.scope], parameters) ?? 'false';
  for (const table of BESIDE_THE_LOG)
    await sql.query(`DELETE FROM ${table} WHERE ${inScope}`, parameters.values);

  for (const table of ['tokens', 'webhooks', 'badges', 'mutes', 'environments'] as const)
    await sql.query(`DELETE FROM ${table} WHERE id = ANY($1::text[])`, [idsOf(plan[table])]);
  await sql.query('DELETE FROM workers WHERE interest = ANY($1::text[])', [idsOf(plan.workers)]);
}

/** This holds up the projector until the transaction ends. With its writer changed, it then starts again from the rows. */
export async function deleteStatuses(sql: Sql, plan: Plan): Promise<void> {
  await findCheckpoint(sql, LIVE_SCHEMA, true);
  await sql.query(
    `WITH gone AS (DELETE FROM read_models.deployments WHERE id = ANY($1::text[]) RETURNING *),
       states AS (DELETE FROM read_models.deployment_states WHERE id = ANY($1::text[]))
     UPDATE read_models.tallies t SET deployments = t.deployments - g.count, should_serve = t.should_serve - g.serving
     FROM (
       SELECT cluster, phase, health, needs_cluster, count(*), count(*) FILTER (WHERE should_serve) AS serving
       FROM gone WHERE NOT removed GROUP BY 1, 2, 3, 4
     ) g WHERE (t.cluster, t.phase, t.health, t.needs_cluster) = (g.cluster, g.phase, g.health, g.needs_cluster)`,
    [plan.deployments],
  );
  await sql.query(
    'DELETE FROM read_models.tallies WHERE (deployments, should_serve, pods_ready, pods_total) = (0, 0, 0, 0)',
  );
  await sql.query('DELETE FROM read_models.clusters WHERE name = ANY($1::text[])', [plan.clusters]);
  await sql.query('DELETE FROM read_models.gaps WHERE cluster = ANY($1::text[])', [plan.clusters]);
  await sql.query('UPDATE read_models.checkpoint SET writer = 0');
}

/** Makes the read models follow a log from which events were deleted and in which others were rewritten. */
export async function followRewrittenLog(sql: Sql, plan: Plan): Promise<void> {
  for (const cluster of (await readClusters(sql)).values()) {
    if (!cluster.snapshot) continue;
    cluster.snapshot.coverage = coverageWithout(plan, cluster.name, cluster.snapshot.coverage);
    await sql.query('UPDATE read_models.clusters SET standing = $2 WHERE name = $1 AND standing <> $2', [
      cluster.name,
      clusterRow(cluster).standing,
    ]);
  }
  await sql.query(
    `UPDATE read_models.checkpoint c SET anchor = (
       SELECT jsonb_build_object('id', id, 'stream', stream, 'version', version) FROM events
       WHERE position <= c.position::bigint AND NOT stream ^@ ANY($1::text[]) ORDER BY position DESC LIMIT 1)`,
    [[confirmationStream(''), baselineStream('')]],
  );
}
