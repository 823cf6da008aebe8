import type { Sql } from '#database/database';
import { Parameters, underPrefix } from '#database/parameters';
import { RULES_VERSION } from '#domain/status/rules-version';
import { parseState, type ProjectedDeployment, type StateRow } from '#engine/fold/saved-rows';
import type { Listed } from '#engine/read-models';
import { readCheckpoint } from './checkpoint.js';
import { LIVE_SCHEMA } from './schema.js';

/** One statement, so that the parts of a state are of one moment. */
export async function loadProjected(
  sql: Sql,
  ids: string[],
  schema = LIVE_SCHEMA,
): Promise<Map<string, ProjectedDeployment>> {
  const rows = await sql.query<StateRow>(
    `SELECT s.id, s.state,
       (SELECT status FROM ${schema}.deployments WHERE id = s.id),
       (SELECT string_agg(tracked, ',') FROM ${schema}.pods WHERE deployment_id = s.id) AS pods,
       (SELECT string_agg(revision, ',' ORDER BY number) FROM ${schema}.revisions WHERE deployment_id = s.id) AS revisions
     FROM ${schema}.deployment_states s
     WHERE s.id = ANY($1::text[]) AND (SELECT rules_version FROM ${schema}.checkpoint) = $2`,
    [ids, RULES_VERSION],
  );
  return new Map(rows.map((row) => [row.id, parseState(row)]));
}

export async function listUnfoldable(sql: Sql, cluster: string): Promise<Set<string>> {
  const rows = await sql.query<{ id: string }>(
    'SELECT id FROM read_models.deployment_states WHERE cluster = $1 AND unfoldable',
    [cluster],
  );
  return new Set(rows.map(({ id }) => id));
}

export async function listDeployments(sql: Sql, cluster: string): Promise<Listed> {
  const { position } = await readCheckpoint(sql);
  const parameters = new Parameters();
  const rows = await sql.query<{ id: string }>(
    `SELECT id FROM read_models.deployments WHERE NOT removed AND ${underPrefix('id', cluster, parameters)}`,
    parameters.values,
  );
  return { ids: rows.map(({ id }) => id), position };
}
