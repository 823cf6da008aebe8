import { unnestRows } from '#database/bulk';
import type { Sql } from '#database/database';
import { Parameters } from '#database/parameters';
import type { WrittenTrim } from '#domain/events/trims';
import { FIGURES_KEPT_MS } from '#domain/service-report/past-figures';
import type { Baseline } from '#engine/baselines/baseline';
import { baselineRows } from '#engine/fold/saved-rows';
import { holdsBefore } from '#events/packs/packed-table';
import { unpack } from '#events/packs/write-packs';
import { HISTORY } from '#read-models/statuses/packed-history';
import { shapeOf } from '#read-models/statuses/schema';

const BOUNDS = {
  id: 'text',
  version: 'integer',
  serving: 'integer',
  keys: 'integer',
  revision: 'integer',
  revisions: 'jsonb',
  members: 'jsonb',
} as const;

/** Leaves in the live read models what a fold from these baselines gives. */
export async function deleteTrimmedRows(
  sql: Sql,
  trim: WrittenTrim,
  baselines: Map<string, Baseline>,
): Promise<void> {
  const bounds = [...baselines.values()].flatMap(({ version, deployment }) =>
    deployment
      ? {
          id: deployment.saved.id,
          version,
          serving: deployment.serving[0]?.version ?? 0,
          keys: deployment.keys[0]?.version ?? 0,
          revision: deployment.saved.desiredRevision,
          revisions: JSON.stringify(deployment.revisions.map(({ number }) => number)),
          members: JSON.stringify(deployment.members.map(({ position }) => position)),
        }
      : [],
  );
  const parameters = new Parameters();
  const cuts = `WITH cut AS (
    SELECT *, ${parameters.add(trim.before, 'bigint')} AS before, ${parameters.add(trim.through, 'text')} AS through
    FROM ${unnestRows(BOUNDS, bounds, parameters)})`;
  const remove = (table: string, condition: string, from = 'cut'): Promise<unknown> =>
    sql.query(
      `${cuts} DELETE FROM ${table} t USING ${from} WHERE t.deployment_id = cut.id AND ${condition}`,
      parameters.values,
    );

  const trimmedPacks = `${cuts} SELECT first_position FROM cut JOIN ${HISTORY.packs} ON ${holdsBefore('cut.id', 'cut.version + 1')}`;
  await sql.query(unpack(HISTORY, `first_position IN (${trimmedPacks})`), parameters.values);
  // A status at the first instant that is kept needs the last row before it, and a timeline the last transition.
  for (const table of ['read_models.status_history', 'told_history']) {
    const last = (condition: string): string => `(
      SELECT ARRAY[version, step] FROM ${table} WHERE deployment_id = cut.id AND version <= cut.version AND at < before
      AND ${condition} ORDER BY at DESC, version DESC, step DESC LIMIT 1)`;
    await remove(
      table,
      't.version <= cut.version AND at < before AND ARRAY[t.version, step] NOT IN (last_status, coalesce(last_transition, last_status))',
      `(SELECT *, ${last('true')} AS last_status, ${last('transition')} AS last_transition FROM cut OFFSET 0) cut`,
    );
  }
  await remove('told_through', 't.version <= cut.version AND until_at < before');
  await remove('told_history', 'NOT EXISTS (SELECT FROM told_through WHERE deployment_id = cut.id)');
  await remove('read_models.changes', 't.version <= cut.version');
  await remove('read_models.tasks', 'ended_version <= cut.version AND coalesce(kept_until, 0) <= before');
  await remove('read_models.serving', 't.version < cut.serving');
  await remove('read_models.idempotency_keys', 't.version < cut.keys');
  await remove('read_models.revisions', 'number <= cut.revision AND NOT revisions @> to_jsonb(number)');
  await remove('read_models.incident_members', 'position <= through AND NOT members @> to_jsonb(position)');

  const clusters = [...baselines.values()].flatMap(({ gaps, cluster }) =>
    gaps ? (cluster?.name ?? '') : [],
  );
  await sql.query('DELETE FROM read_models.gaps WHERE cluster = ANY($1::text[]) AND to_at <= $2', [
    clusters,
    trim.before - FIGURES_KEPT_MS,
  ]);
  await replaceBaselineRows(sql, baselines);
}

async function replaceBaselineRows(sql: Sql, baselines: Map<string, Baseline>): Promise<void> {
  const rows = [...baselines].flatMap(([stream, baseline]) => baselineRows(stream, baseline));
  const [parameters, { columns }] = [new Parameters(), shapeOf('baselines')];
  await sql.query('DELETE FROM read_models.baselines WHERE stream = ANY($1::text[])', [
    [...baselines.keys()],
  ]);
  await sql.query(
    `INSERT INTO read_models.baselines (${Object.keys(columns).join(', ')}) SELECT * FROM ${unnestRows(columns, rows, parameters)}`,
    parameters.values,
  );
}
