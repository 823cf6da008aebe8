import type { Sql } from '#database/database';
import { Parameters, underPrefix } from '#database/parameters';
import type { Revision, UsedKey } from '#domain/revisions/revision';
import { RULES_VERSION } from '#domain/status/rules-version';
import { parseState, type ProjectedDeployment, type StateRow } from '#engine/fold/saved-rows';
import type { Listed, Recalled } from '#engine/read-models';
import type { OldRevision } from '#engine/write/recall';
import { readCheckpoint } from './checkpoint.js';
import { LIVE_SCHEMA } from './schema.js';

export const parseStates = (rows: (StateRow | undefined)[]): Map<string, ProjectedDeployment> =>
  new Map(rows.flatMap((row) => (row ? [[row.id, parseState(row)]] : [])));

/** In the order of `ids`. One statement, so that the parts of a state are of one moment. */
export async function selectStates(
  sql: Sql,
  ids: string[],
  schema = LIVE_SCHEMA,
): Promise<(StateRow | undefined)[]> {
  const rows = await sql.query<StateRow>(
    `SELECT s.id, s.state,
       (SELECT status FROM ${schema}.deployments WHERE id = s.id),
       (SELECT string_agg(tracked, ',') FROM ${schema}.pods WHERE deployment_id = s.id) AS pods,
       (SELECT string_agg(revision, ',') FROM ${schema}.revisions
        WHERE deployment_id = s.id AND number = ANY(s.held_revisions::integer[])) AS revisions
     FROM ${schema}.deployment_states s
     WHERE s.id = ANY($1::text[]) AND (SELECT rules_version FROM ${schema}.checkpoint) = $2`,
    [ids, RULES_VERSION],
  );
  const byId = new Map(rows.map((row) => [row.id, row]));
  return ids.map((id) => byId.get(id));
}

/** Read models of earlier rules have no keys. */
const FIRST_RULES_WITH_KEYS = 3;

export async function recallSaved(sql: Sql, id: string, { revision, key }: OldRevision): Promise<Recalled> {
  const [row] = await sql.query<{ version: number; revision: string | null; usedKey: UsedKey | null }>(
    `SELECT s.version, (SELECT revision FROM read_models.revisions WHERE deployment_id = $1 AND number = $2
         AND number <> ALL(s.held_revisions::integer[])),
       (SELECT json_build_object('key', key, 'fingerprint', fingerprint, 'revision', revision)
        FROM read_models.idempotency_keys WHERE deployment_id = $1 AND key = $3 ORDER BY version DESC LIMIT 1) AS "usedKey"
     FROM read_models.deployment_states s WHERE id = $1 AND (SELECT rules_version FROM read_models.checkpoint) >= $4`,
    [id, revision ?? null, key ?? null, FIRST_RULES_WITH_KEYS],
  );
  return {
    version: 0,
    usedKey: null,
    ...row,
    revision: JSON.parse(row?.revision ?? 'null') as Revision | null,
  };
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
