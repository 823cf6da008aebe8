import type { Sql } from '#database/database';
import { coversCluster } from '#domain/access/principal';
import type { Health, Phase } from '#domain/catalogue/vocabulary';
import { freshnessOf } from '#domain/freshness/freshness';
import { needsAttention } from '#domain/status/attention';
import { rollUp, withRunsBesideApps, type RollUp, type Tally } from '#domain/status/roll-up';
import type { Row } from '#engine/fold/rows';
import { admits, hasClusterPattern, SelectionSql, type Selection } from './status-filter.js';

export type GroupColumn = 'cluster' | 'namespace' | 'stack';

export async function rollUpSelection(sql: Sql, selection: Selection): Promise<RollUp> {
  return rollUp(await tally(sql, selection, 'cluster'));
}

/** Counts by group, phase and health as a read would show them now. */
export function tally(
  sql: Sql,
  selection: Selection,
  by: GroupColumn,
  { withPods = false } = {},
): Promise<Tally[]> {
  const { filter, scopes } = selection;
  const wholeClusters =
    (filter.ids ?? filter.namespace ?? filter.stack ?? filter.node) == null &&
    !filter.removed &&
    // The counters do not tell whose pods need attention.
    !(withPods && filter.needsAttention != null) &&
    !filter.search &&
    scopes.every((scope) => !scope.includes('/'));
  return by === 'cluster' && wholeClusters ? fromCounters(sql, selection) : fromRows(sql, selection, by);
}

async function fromRows(sql: Sql, selection: Selection, by: GroupColumn): Promise<Tally[]> {
  const query = new SelectionSql(selection);
  const ofStacks = by === 'stack' || selection.filter.stack != null;
  const run = ofStacks ? query.isRun() : 'false';
  const rows = await sql.query<Tally & { run: boolean }>(
    `SELECT ${by} AS "group", ${query.phase()} AS phase, ${query.health()} AS health, ${run} AS run, cluster,
       ${query.needsAttention()} AS "needsAttention", count(*) AS deployments,
       coalesce(sum(pods_ready) FILTER (WHERE NOT ${query.clusterIsStale()}), 0) AS "podsReady",
       sum(pods_total) AS "podsTotal"
     FROM read_models.deployments WHERE ${query.where()} GROUP BY 1, 2, 3, 4, 5, 6`,
    query.parameters.values,
  );
  return withRunsBesideApps(rows);
}

async function fromCounters(sql: Sql, { filter, scopes, ages }: Selection): Promise<Tally[]> {
  // The few deployments whose lease has run out are moved to UNKNOWN on the way.
  const rows = await sql.query<Row<'tallies'>>(
    `WITH expired AS (SELECT * FROM read_models.deployments WHERE valid_until < $1 AND NOT removed)
     SELECT * FROM (
       SELECT cluster, phase, health, needs_cluster, deployments, should_serve, pods_ready, pods_total
       FROM read_models.tallies
       UNION ALL SELECT cluster, phase, health, needs_cluster, -1, -should_serve::int, -pods_ready, -pods_total FROM expired
       UNION ALL SELECT cluster, 'UNKNOWN', health, needs_cluster, 1, should_serve::int, pods_ready, pods_total FROM expired
     ) t WHERE deployments <> 0 AND ($2::text[] IS NULL OR cluster = ANY($2))`,
    [
      ages.now,
      filter.cluster != null
        ? [filter.cluster]
        : scopes.length > 0 && !scopes.some(hasClusterPattern)
          ? scopes
          : null,
    ],
  );
  return rows
    .filter(({ cluster }) => coversCluster(scopes, cluster))
    .flatMap((row): Tally[] => {
      const { clusterStaleness, projectorStaleness } = freshnessOf(ages, row.cluster);
      const phase =
        projectorStaleness || (clusterStaleness && row.needs_cluster) ? 'UNKNOWN' : (row.phase as Phase);
      const health = clusterStaleness ? 'UNKNOWN' : (row.health as Health);
      const part = (shouldServe: boolean, deployments: number): Tally => ({
        group: row.cluster,
        cluster: row.cluster,
        phase,
        health,
        needsAttention: needsAttention({ phase, health, shouldServe }),
        deployments,
        podsReady: 0,
        podsTotal: 0,
      });
      return [
        {
          ...part(true, row.should_serve),
          podsReady: clusterStaleness ? 0 : row.pods_ready,
          podsTotal: row.pods_total,
        },
        part(false, row.deployments - row.should_serve),
      ];
    })
    .filter((counted) => admits(filter, counted));
}

export interface ConditionCount {
  reason: string;
  pods: number;
}

export function sumConditions(sql: Sql, selection: Selection): Promise<ConditionCount[]> {
  const query = new SelectionSql(selection);
  return sql.query<ConditionCount>(
    `SELECT c.reason, sum(c.pods) AS pods
     FROM read_models.deployments, jsonb_to_recordset(conditions) AS c(reason text, pods integer)
     WHERE conditions IS NOT NULL AND ${query.where()} GROUP BY 1 ORDER BY 2 DESC, 1`,
    query.parameters.values,
  );
}
