import type { Sql } from '#database/database';
import { Parameters } from '#database/parameters';
import type { Scopes } from '#domain/access/principal';
import type { ProjectedCluster } from '#domain/cluster/projected-cluster';
import type { Position } from '#domain/events/envelope';
import { splitDeploymentId } from '#domain/identifiers';
import type { Row } from '#engine/fold/rows';
import { parseCluster } from '#engine/fold/saved-rows';
import type { Projected } from '#engine/read-models';
import { LIVE_SCHEMA } from './schema.js';
import { hasClusterPattern, inNamespacesOf } from './status-filter.js';

type ClusterRow = Row<'clusters'>;

export async function readClusters(sql: Sql, schema = LIVE_SCHEMA): Promise<Map<string, ProjectedCluster>> {
  return new Map((await sql.query<ClusterRow>(`SELECT * FROM ${schema}.clusters`)).map(parseCluster));
}

export async function readProjected(sql: Sql, cluster?: string | string[] | null): Promise<Projected> {
  const rows = await sql.query<
    { position: Position | null; projected_through: number; rules_version: number | null } & (
      ClusterRow | { name: null }
    )
  >(
    `SELECT position, projected_through, rules_version, c.*
     FROM read_models.checkpoint LEFT JOIN read_models.clusters c ON $1::text[] IS NULL OR name = ANY($1) ORDER BY name`,
    [cluster == null ? null : [cluster].flat()],
  );
  return {
    position: rows[0]?.position ?? null,
    rulesVersion: rows[0]?.rules_version ?? null,
    projectedThrough: rows[0]?.projected_through ?? 0,
    clusters: new Map(rows.flatMap((row) => (row.name === null ? [] : [parseCluster(row)]))),
  };
}

/** Those that the scopes name, or in which they hold a deployment. Null where they may reach all. */
export async function clustersIn(sql: Sql, scopes: Scopes): Promise<string[] | null> {
  if (scopes.length === 0) return null;
  const named = scopes
    .filter((scope) => !hasClusterPattern(scope))
    .map((scope) => splitDeploymentId(scope).cluster);
  if (named.length === scopes.length) return named;
  const parameters = new Parameters();
  const inNamespaces = inNamespacesOf(scopes.filter(hasClusterPattern), parameters);
  if (inNamespaces === null) return null;
  const rows = await sql.query<{ cluster: string }>(
    `SELECT DISTINCT cluster FROM read_models.deployments WHERE ${inNamespaces}`,
    parameters.values,
  );
  return [...named, ...rows.map(({ cluster }) => cluster)];
}
