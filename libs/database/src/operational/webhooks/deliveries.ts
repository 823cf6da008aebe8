import type { WebhookFormat } from '#domain/notifications/bodies';
import type { Instant } from '#domain/time';
import type { Sql } from '../../database.js';
import { allOf, Parameters } from '../../parameters.js';

/** Notified when a delivery is queued. */
export const DELIVERIES_CHANNEL = 'deliveries';

export type DeliveryState = 'PENDING' | 'DELIVERED' | 'FAILED';

export interface Delivery {
  id: string;
  notificationId: string;
  webhookId: string;
  webhookName: string;
  type: string;
  subject: string;
  state: DeliveryState;
  attempts: number;
  createdAt: Instant;
  lastAttemptAt: Instant | null;
  nextAttemptAt: Instant | null;
  lastStatusCode: number | null;
  lastError: string | null;
}

export interface ClaimedDelivery extends Pick<Delivery, 'id' | 'webhookId' | 'notificationId' | 'attempts'> {
  url: string;
  secret: string;
  format: WebhookFormat;
  body: string;
}

/**
 * Takes one due delivery for each target that is not `busy`. It waits for the earlier ones about its subject,
 * so that a recovery never overtakes its failure. If no outcome is recorded, it falls due again at `retryAt`.
 */
export function claimDeliveries(
  sql: Sql,
  { now, retryAt, busy }: { now: Instant; retryAt: Instant; busy: string[] },
): Promise<ClaimedDelivery[]> {
  return sql.query<ClaimedDelivery>(
    `UPDATE webhook_deliveries d SET attempts = d.attempts + 1, last_attempt_at = $1, next_attempt_at = $2
     FROM webhooks w, LATERAL (
       SELECT id FROM webhook_deliveries due
       WHERE due.webhook_id = w.id AND due.state = 'PENDING' AND due.next_attempt_at <= $1 AND NOT EXISTS (
         SELECT FROM webhook_deliveries earlier
         WHERE earlier.webhook_id = w.id AND earlier.subject = due.subject AND earlier.state = 'PENDING'
           AND earlier.occurred_at < due.occurred_at
       )
       ORDER BY due.next_attempt_at LIMIT 1
     ) next
     WHERE d.id = next.id AND d.next_attempt_at <= $1 AND w.id <> ALL($3::text[])
     RETURNING d.id, d.webhook_id AS "webhookId", d.notification_id AS "notificationId", d.attempts, d.body,
       w.url, w.secret, w.format`,
    [now, retryAt, busy],
  );
}

export type DeliveryOutcome = Pick<Delivery, 'state' | 'nextAttemptAt' | 'lastStatusCode' | 'lastError'>;

export async function recordOutcome(sql: Sql, id: string, outcome: DeliveryOutcome): Promise<void> {
  await sql.query(
    'UPDATE webhook_deliveries SET state = $2, next_attempt_at = $3, last_status_code = $4, last_error = $5 WHERE id = $1',
    [id, outcome.state, outcome.nextAttemptAt, outcome.lastStatusCode, outcome.lastError],
  );
}

export async function queueAgain(sql: Sql, id: string, now: Instant): Promise<void> {
  await sql.query(`UPDATE webhook_deliveries SET state = 'PENDING', next_attempt_at = $2 WHERE id = $1`, [
    id,
    now,
  ]);
}

export async function dropDeliveriesBefore(sql: Sql, before: Instant): Promise<void> {
  await sql.query(`DELETE FROM webhook_deliveries WHERE created_at < $1 AND state <> 'PENDING'`, [before]);
}

export interface DeliveryFilter {
  id?: string;
  webhookIds?: string[];
}

function deliveriesSql({ id, webhookIds }: DeliveryFilter, parameters: Parameters): string {
  return `webhook_deliveries d JOIN webhooks w ON w.id = d.webhook_id WHERE ${allOf([
    id !== undefined && `d.id = ${parameters.add(id, 'text')}`,
    webhookIds && `w.id = ANY(${parameters.add(webhookIds, 'text[]')})`,
  ])}`;
}

/** Newest first. */
export function pageDeliveries(
  sql: Sql,
  filter: DeliveryFilter,
  after: [Instant, string] | null,
  limit: number,
): Promise<Delivery[]> {
  const parameters = new Parameters();
  const older =
    after &&
    `(d.created_at, d.id) < (${parameters.add(after[0], 'bigint')}, ${parameters.add(after[1], 'text')})`;
  return sql.query<Delivery>(
    `SELECT d.id, notification_id AS "notificationId", w.id AS "webhookId", w.name AS "webhookName", type, subject,
       state, attempts, d.created_at AS "createdAt", last_attempt_at AS "lastAttemptAt",
       next_attempt_at AS "nextAttemptAt", last_status_code AS "lastStatusCode", last_error AS "lastError"
     FROM ${deliveriesSql(filter, parameters)} AND ${older ?? 'true'}
     ORDER BY d.created_at DESC, d.id DESC LIMIT ${parameters.add(limit, 'integer')}`,
    parameters.values,
  );
}

export function countDeliveries(
  sql: Sql,
  filter: DeliveryFilter,
): Promise<{ state: DeliveryState; count: number }[]> {
  const parameters = new Parameters();
  return sql.query(
    `SELECT state, count(*) FROM ${deliveriesSql(filter, parameters)} GROUP BY state`,
    parameters.values,
  );
}
