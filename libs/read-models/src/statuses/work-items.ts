import type { Sql } from '#database/database';
import type { Interest } from '#database/operational/worker.repository';
import { allOf, Parameters, withinScopes } from '#database/parameters';
import type { Scopes } from '#domain/access/principal';
import type { WorkKind } from '#domain/catalogue/vocabulary';
import type { ApplyTarget, OpenWork } from '#domain/deployment/queries';
import type { Instant } from '#domain/time';

export type WorkItem = OpenWork & { slot: number };

export interface Backlog {
  kind: WorkKind;
  cluster: string;
  availableAt: Instant;
}

const COLUMNS = `deployment_id AS "deploymentId", slot, revision, kind, task, attempt, queued_at AS "queuedAt",
  available_at AS "availableAt", lease_holder AS "leaseHolder", lease_expires_at AS "leaseExpiresAt"`;
const OLDEST_FIRST = 'ORDER BY queued_at, deployment_id, slot';

/** Where work waits, in one query however many workers do. */
export function readBacklog(sql: Sql): Promise<Backlog[]> {
  return sql.query<Backlog>(
    `SELECT kind, cluster, min(available_at) AS "availableAt" FROM read_models.work_items
     WHERE lease_holder IS NULL GROUP BY kind, cluster`,
  );
}

/** Candidates only: the table may lag, so a claim is decided on the deployment's stream. */
export function listUnclaimed(
  sql: Sql,
  interest: Interest & { revision: number | null },
  now: Instant,
  limit: number,
): Promise<WorkItem[]> {
  const parameters = new Parameters();
  const conditions = allOf([
    `lease_holder IS NULL AND kind = ${parameters.add(interest.kind, 'text')}`,
    `available_at <= ${parameters.add(now, 'bigint')}`,
    interest.revision !== null && `revision = ${parameters.add(interest.revision, 'integer')}`,
    interest.task !== null && `task = ${parameters.add(interest.task, 'text')}`,
    interest.within !== null && withinScopes('deployment_id', [interest.within], parameters),
    withinScopes('deployment_id', interest.scopes, parameters),
  ]);
  return sql.query<WorkItem>(
    `SELECT ${COLUMNS} FROM read_models.work_items WHERE ${conditions}
     ${OLDEST_FIRST} LIMIT ${parameters.add(limit, 'integer')}`,
    parameters.values,
  );
}

export function listWork(
  sql: Sql,
  scopes: Scopes,
  after: readonly [queuedAt: Instant, deploymentId: string, slot: number] | null,
  limit: number,
): Promise<WorkItem[]> {
  const parameters = new Parameters();
  const conditions = allOf([
    withinScopes('deployment_id', scopes, parameters),
    after &&
      `(queued_at, deployment_id, slot) > (${parameters.add(after[0], 'numeric')},
        ${parameters.add(after[1], 'text')}, ${parameters.add(after[2], 'numeric')})`,
  ]);
  return sql.query<WorkItem>(
    `SELECT ${COLUMNS} FROM read_models.work_items WHERE ${conditions}
     ${OLDEST_FIRST} LIMIT ${parameters.add(limit, 'integer')}`,
    parameters.values,
  );
}

export async function countWork(sql: Sql, scopes: Scopes): Promise<number> {
  const parameters = new Parameters();
  const conditions = allOf([withinScopes('deployment_id', scopes, parameters)]);
  const [row] = await sql.query<{ count: number }>(
    `SELECT count(*) AS count FROM read_models.work_items WHERE ${conditions}`,
    parameters.values,
  );
  return row?.count ?? 0;
}

export async function listApplyTargets(
  sql: Sql,
  cluster: string,
): Promise<(ApplyTarget & { deploymentId: string })[]> {
  const rows = await sql.query<{ id: string; target: ApplyTarget }>(
    `SELECT id, apply_target AS target FROM read_models.deployment_states
     WHERE cluster = $1 AND apply_target IS NOT NULL ORDER BY id`,
    [cluster],
  );
  return rows.map(({ id, target }) => ({ deploymentId: id, ...target }));
}
