import type { Sql } from '#database/database';
import { Parameters, withinScopes } from '#database/parameters';
import type { Scopes } from '#domain/access/principal';
import type { Revision } from '#domain/revisions/revision';

const parse = (row: { revision: string }): Revision => JSON.parse(row.revision) as Revision;

/** Newest first. */
export async function pageRevisions(sql: Sql, id: string, upTo: number, limit: number): Promise<Revision[]> {
  const rows = await sql.query<{ revision: string }>(
    `SELECT revision FROM read_models.revisions WHERE deployment_id = $1 AND number <= $2::bigint
     ORDER BY number DESC LIMIT $3`,
    [id, upTo, limit],
  );
  return rows.map(parse);
}

export async function countRevisions(sql: Sql, id: string): Promise<number> {
  const [row] = await sql.query<{ count: number }>(
    'SELECT count(*) FROM read_models.revisions WHERE deployment_id = $1',
    [id],
  );
  return row?.count ?? 0;
}

export async function latestEndedRevisions(sql: Sql, scopes: Scopes, limit: number): Promise<Revision[]> {
  const parameters = new Parameters();
  const rows = await sql.query<{ revision: string }>(
    `SELECT revision FROM read_models.revisions
     WHERE ended_at IS NOT NULL AND (${withinScopes('deployment_id', scopes, parameters) ?? 'true'})
     ORDER BY ended_at DESC LIMIT ${parameters.add(limit, 'integer')}`,
    parameters.values,
  );
  return rows.map(parse);
}
