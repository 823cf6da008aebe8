import type { Sql } from '#database/database';
import { coversDeployment } from '#domain/access/principal';
import { CandorError } from '#domain/errors';
import type { Fact, Position } from '#domain/events/envelope';
import {
  baselineStream,
  clusterStream,
  confirmationStream,
  deploymentStream,
  parseStream,
  receiptStream,
  systemStream,
} from '#domain/events/streams';
import { splitDeploymentId } from '#domain/identifiers';
import { toCount } from '#events/counted-position';
import { deleteSubjects } from '#events/packs/write-packs';
import { EVENT_COLUMNS, fromRow, type EventRow } from '#events/postgres/event-rows';
import { EVENTS } from '#events/postgres/packed-events';
import type { Plan } from './plan.js';
import { ERASED_EVENT, isErased, withoutNames } from './redact.js';

const ERASED_ORIGIN = JSON.stringify(['SYSTEM', 'erasure', '']);

export const lastingStreamsOf = ({ deployments, clusters }: Plan): string[] => [
  ...deployments.map(deploymentStream),
  ...clusters.map(clusterStream),
];

export const confirmationStreamsOf = ({ clusters }: Plan): string[] =>
  clusters.flatMap((name) => [confirmationStream(name), receiptStream(name)]);

/** With their baselines. Gives how many positions they had, dropped events included. */
export async function deleteStreams(sql: Sql, streams: string[], through: Position | null): Promise<number> {
  await deleteSubjects(sql, EVENTS, streams);
  const [deleted] = await sql.query<{ count: number }>(
    `WITH gone AS (
       DELETE FROM events WHERE stream = ANY($1::text[]) AND position <= $2::bigint OR stream = ANY($3::text[]) RETURNING stream, version)
     SELECT coalesce(sum(last), 0)::bigint AS count FROM (SELECT max(version) AS last FROM gone GROUP BY stream) streams`,
    [streams, toCount(through), streams.map(baselineStream)],
  );
  return deleted?.count ?? 0;
}

/** It holds up every append until the transaction ends. */
export async function countErased(sql: Sql, positions: number): Promise<void> {
  await sql.query('UPDATE log_head SET erased = erased + $1', [positions]);
}

export async function refuseLaterEvents(sql: Sql, { scope }: Plan, through: Position): Promise<void> {
  const later = await sql.query<{ stream: string }>(
    'SELECT DISTINCT stream FROM events WHERE position > $1',
    [toCount(through || null)],
  );
  const changed = later
    .map(({ stream }) => parseStream(stream))
    .find(
      ({ kind, subject }) =>
        kind !== 'system' &&
        kind !== 'baseline' &&
        coversDeployment([scope], kind === 'deployment' ? subject : splitDeploymentId(subject).cluster),
    );
  if (changed) throw changedMeanwhile(changed.subject);
}

export const changedMeanwhile = (subject: string): CandorError =>
  new CandorError('CONFLICT', `${subject} changed meanwhile, so the scope is not erased. Try again`);

/** In the streams that go on. Each event keeps its place, so that they get no hole. */
export async function rewriteSharedEvents(sql: Sql, plan: Plan): Promise<void> {
  const rows = await sql.query<EventRow>(
    `SELECT ${EVENT_COLUMNS} FROM events
     WHERE stream = ANY($1::text[] || ARRAY(SELECT unnest($2::text[]) || name FROM read_models.clusters WHERE name <> ALL($3::text[])))
       AND type NOT IN ('GapRecorded', 'ScopeErased') ORDER BY position`,
    [
      (['access', 'webhooks', 'drivers', 'projector'] as const).map(systemStream),
      [clusterStream(''), baselineStream(clusterStream(''))],
      plan.clusters,
    ],
  );
  // Retention may have taken the event that tells whose they are.
  const erasedIds = new Set(
    [...plan.tokens, ...plan.webhooks, ...plan.badges, ...plan.mutes].map(({ id }) => id),
  );
  for (const event of rows.map(fromRow)) {
    const { subject } = parseStream(event.stream.replace(baselineStream(''), ''));
    const { id } = event.data as { id?: string };
    if (id !== undefined && isErased(event.data as object, plan)) erasedIds.add(id);
    const fact: Fact | null =
      id !== undefined && erasedIds.has(id) ? ERASED_EVENT : withoutNames(event, subject, plan);
    if (!fact) continue;
    await sql.query(
      'UPDATE events SET type = $2, data = $3, origin = coalesce($4, origin) WHERE position = $1::bigint',
      [event.position, fact.type, JSON.stringify(fact.data), fact === ERASED_EVENT ? ERASED_ORIGIN : null],
    );
    if (fact === ERASED_EVENT)
      await sql.query(
        `UPDATE audit.events SET type = $2, actor = 'erasure', on_behalf_of = NULL, correlation_id = '' WHERE position = $1`,
        [event.position, fact.type],
      );
  }
}
