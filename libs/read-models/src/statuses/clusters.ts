import type { Sql } from '#database/database';
import type { ProjectedCluster } from '#domain/cluster/projected-cluster';
import type { Position } from '#domain/events/envelope';
import type { Row } from '#engine/fold/rows';
import { parseCluster } from '#engine/fold/saved-rows';
import type { Projected } from '#engine/read-models';
import { LIVE_SCHEMA } from './schema.js';

type ClusterRow = Row<'clusters'>;

export async function readClusters(sql: Sql, schema = LIVE_SCHEMA): Promise<Map<string, ProjectedCluster>> {
  return new Map((await sql.query<ClusterRow>(`SELECT * FROM ${schema}.clusters`)).map(parseCluster));
}

export async function readProjected(sql: Sql, cluster?: string | null): Promise<Projected> {
  const rows = await sql.query<
    { position: Position | null; projected_through: number; rules_version: number | null } & (
      ClusterRow | { name: null }
    )
  >(
    `SELECT position, projected_through, rules_version, c.*
     FROM read_models.checkpoint LEFT JOIN read_models.clusters c ON $1::text IS NULL OR name = $1 ORDER BY name`,
    [cluster ?? null],
  );
  return {
    position: rows[0]?.position ?? null,
    rulesVersion: rows[0]?.rules_version ?? null,
    projectedThrough: rows[0]?.projected_through ?? 0,
    clusters: new Map(rows.flatMap((row) => (row.name === null ? [] : [parseCluster(row)]))),
  };
}
