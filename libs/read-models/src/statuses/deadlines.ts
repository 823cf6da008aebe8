import type { Sql } from '#database/database';
import type { Instant } from '#domain/time';
import { selectPacked } from '#events/packs/select-packed';
import { HISTORY } from './packed-history.js';

export async function dueDeployments(
  sql: Sql,
  now: Instant,
  page: { after: string; limit: number },
): Promise<string[]> {
  const rows = await sql.query<{ id: string }>(
    `WITH due AS MATERIALIZED (
       SELECT id FROM read_models.deployment_states WHERE work_due <= $1
       UNION
       SELECT s.id FROM read_models.clusters c, LATERAL (
         SELECT id FROM read_models.deployment_states WHERE cluster = c.name AND runtime_due <= c.confirmed_at OFFSET 0
       ) s
     )
     SELECT id FROM due WHERE id > $2 ORDER BY id LIMIT $3`,
    [now, page.after, page.limit],
  );
  return rows.map(({ id }) => id);
}

export async function deploymentsWithTimesAhead(sql: Sql, now: Instant): Promise<string[]> {
  const rows = await sql.query<{ id: string }>(
    `SELECT id FROM read_models.deployment_states s WHERE work_due IS NOT NULL OR runtime_due IS NOT NULL
       OR (SELECT max(at) FROM read_models.status_history WHERE deployment_id = s.id) > $1
     UNION ${selectPacked(HISTORY, { columns: 'deployment_id', where: 'at > $1', packs: 'last_at > $1' })}`,
    [now],
  );
  return rows.map(({ id }) => id);
}
