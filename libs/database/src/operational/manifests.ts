import type { Instant } from '#domain/time';
import type { Sql } from '../database.js';

/** For each deployment, beside those that are in use. A rollback can reach no further back. */
export const MANIFESTS_KEPT = 50;

export async function storeManifests(
  sql: Sql,
  manifests: { deploymentId: string; hash: string; content: string },
  now: Instant,
): Promise<void> {
  await sql.query(
    `INSERT INTO manifests (deployment_id, hash, content, stored_at) VALUES ($1, $2, $3, $4)
     ON CONFLICT (deployment_id, hash) DO UPDATE SET stored_at = excluded.stored_at`,
    [manifests.deploymentId, manifests.hash, manifests.content, now],
  );
}

export async function readManifests(sql: Sql, deploymentId: string, hash: string): Promise<string | null> {
  const [row] = await sql.query<{ content: string }>(
    'SELECT content FROM manifests WHERE deployment_id = $1 AND hash = $2',
    [deploymentId, hash],
  );
  return row?.content ?? null;
}

/** Counts them as new again. False when they are no longer kept. */
export async function renewManifests(
  sql: Sql,
  deploymentId: string,
  hash: string,
  now: Instant,
): Promise<boolean> {
  const rows = await sql.query(
    'UPDATE manifests SET stored_at = $3 WHERE deployment_id = $1 AND hash = $2 RETURNING 1',
    [deploymentId, hash, now],
  );
  return rows.length > 0;
}

export async function dropOldManifests(sql: Sql, deploymentId: string, inUse: string[]): Promise<void> {
  await sql.query(
    `DELETE FROM manifests WHERE deployment_id = $1 AND hash <> ALL($2::text[]) AND hash IN
       (SELECT hash FROM manifests WHERE deployment_id = $1 ORDER BY stored_at DESC OFFSET $3)`,
    [deploymentId, inUse, MANIFESTS_KEPT],
  );
}
