import type { DiagnosticsBundle } from '#domain/diagnostics/bundle';
import type { Instant } from '#domain/time';
import type { Sql } from '../database.js';

/** Notified when a request is queued. */
export const DIAGNOSTICS_CHANNEL = 'diagnostics';

export interface DiagnosticsRow {
  id: string;
  deploymentId: string;
  cluster: string;
  revision: number;
  state: 'PENDING' | 'CLAIMED' | 'COMPLETED' | 'FAILED' | 'EXPIRED';
  automatic: boolean;
  requestedBy: string;
  requestedAt: Instant;
  /** With no result by then, the request has expired. */
  answerBy: Instant;
  finishedAt: Instant | null;
  /** When the row is deleted. */
  expiresAt: Instant;
  error: string | null;
  bundle: DiagnosticsBundle | null;
}

const COLUMNS = `id, deployment_id AS "deploymentId", cluster, revision, state, automatic,
  requested_by AS "requestedBy", requested_at AS "requestedAt", answer_by AS "answerBy",
  finished_at AS "finishedAt", expires_at AS "expiresAt", error, bundle`;

const MAX_LISTED = 50;

export async function insertDiagnostics(sql: Sql, row: DiagnosticsRow): Promise<void> {
  await sql.query(
    `INSERT INTO diagnostics
       (id, deployment_id, cluster, revision, state, automatic, requested_by, requested_at, answer_by, expires_at)
     VALUES ($1, $2, $3, $4, 'PENDING', $5, $6, $7, $8, $9)`,
    [
      row.id,
      row.deploymentId,
      row.cluster,
      row.revision,
      row.automatic,
      row.requestedBy,
      row.requestedAt,
      row.answerBy,
      row.expiresAt,
    ],
  );
}

export async function findDiagnostics(sql: Sql, id: string, now: Instant): Promise<DiagnosticsRow | null> {
  const query = `SELECT ${COLUMNS} FROM diagnostics WHERE id = $1 AND expires_at > $2`;
  return (await sql.query<DiagnosticsRow>(query, [id, now]))[0] ?? null;
}

export function listDiagnostics(
  sql: Sql,
  deploymentId: string,
  revision: number | null,
  now: Instant,
): Promise<DiagnosticsRow[]> {
  return sql.query<DiagnosticsRow>(
    `SELECT ${COLUMNS} FROM diagnostics
     WHERE deployment_id = $1 AND ($2::integer IS NULL OR revision = $2) AND expires_at > $3
     ORDER BY requested_at DESC, id LIMIT ${MAX_LISTED}`,
    [deploymentId, revision, now],
  );
}

/** A person who is waiting goes before an automatic request. */
export async function claimDiagnostics(
  sql: Sql,
  cluster: string,
  now: Instant,
): Promise<DiagnosticsRow | null> {
  const [row] = await sql.query<DiagnosticsRow>(
    `UPDATE diagnostics SET state = 'CLAIMED' WHERE id = (
       SELECT id FROM diagnostics
       WHERE cluster = $1 AND finished_at IS NULL AND answer_by > $2 AND state = 'PENDING'
       ORDER BY automatic, requested_at LIMIT 1 FOR UPDATE SKIP LOCKED
     ) RETURNING ${COLUMNS}`,
    [cluster, now],
  );
  return row ?? null;
}

/** False when the request is no longer waiting for its result. */
export async function finishDiagnostics(
  sql: Sql,
  id: string,
  { state, bundle, error }: Pick<DiagnosticsRow, 'state' | 'bundle' | 'error'>,
  now: Instant,
): Promise<boolean> {
  const finished = await sql.query(
    `UPDATE diagnostics SET state = $2, bundle = $3::text::json, error = $4, finished_at = $5
     WHERE id = $1 AND state = 'CLAIMED' AND answer_by > $5 RETURNING id`,
    [id, state, bundle && JSON.stringify(bundle), error, now],
  );
  return finished.length > 0;
}

export function expireUnanswered(sql: Sql, now: Instant): Promise<DiagnosticsRow[]> {
  return sql.query<DiagnosticsRow>(
    `UPDATE diagnostics SET state = 'EXPIRED', finished_at = answer_by
     WHERE finished_at IS NULL AND answer_by <= $1 RETURNING ${COLUMNS}`,
    [now],
  );
}

export async function deleteExpiredDiagnostics(sql: Sql, now: Instant): Promise<void> {
  await sql.query('DELETE FROM diagnostics WHERE expires_at <= $1 AND finished_at IS NOT NULL', [now]);
}

export async function countOpenRequests(sql: Sql, deploymentId: string, now: Instant): Promise<number> {
  const [row] = await sql.query<{ count: number }>(
    'SELECT count(*) FROM diagnostics WHERE deployment_id = $1 AND finished_at IS NULL AND answer_by > $2',
    [deploymentId, now],
  );
  return row?.count ?? 0;
}

export async function countAutomaticSince(sql: Sql, cluster: string, since: Instant): Promise<number> {
  const [row] = await sql.query<{ count: number }>(
    'SELECT count(*) FROM diagnostics WHERE automatic AND cluster = $1 AND requested_at >= $2',
    [cluster, since],
  );
  return row?.count ?? 0;
}

export async function hasAutomaticSince(
  sql: Sql,
  deploymentId: string,
  revision: number,
  since: Instant,
): Promise<boolean> {
  const rows = await sql.query(
    'SELECT 1 FROM diagnostics WHERE automatic AND deployment_id = $1 AND revision = $2 AND requested_at >= $3 LIMIT 1',
    [deploymentId, revision, since],
  );
  return rows.length > 0;
}
