import { unnestRows } from '#database/bulk';
import type { Sql } from '#database/database';
import { Parameters } from '#database/parameters';
import type { Instant } from '#domain/time';
import { type Table, TABLE_NAMES } from '#engine/fold/rows';
import type { Commit } from '#engine/read-models';
import { holds, holdsAfter } from '#events/packs/packed-table';
import { selectAll } from '#events/packs/select-packed';
import { EVENTS } from '#events/postgres/packed-events';
import { HISTORY } from './packed-history.js';
import { shapeOf } from './schema.js';

const IF_MOVED = 'EXISTS (SELECT FROM moved)';

type AnyRow = Record<string, unknown>;

type Write = (sql: Sql) => Promise<boolean>;

/** It is one statement, so that a projector that freezes holds no lock against its successor. */
export function prepareWrite(schema: string, { from, to, changes, lastRead }: Commit): Write {
  const parameters = new Parameters();
  const stillInLog = lastRead && `AND EXISTS (${selectEvent(lastRead, parameters)})`;
  const move = `UPDATE ${schema}.checkpoint
    SET position = ${parameters.add(to.position, 'text')}, anchor = ${parameters.add(to.anchor && JSON.stringify(to.anchor), 'jsonb')},
      projected_through = ${parameters.add(to.projectedThrough, 'bigint')},
      rules_version = ${parameters.add(to.rulesVersion, 'integer')}
    WHERE position IS NOT DISTINCT FROM ${parameters.add(from.position, 'text')}
      AND writer = ${parameters.add(from.writer, 'bigint')} ${stillInLog ?? ''}
    RETURNING 1`;

  const insert = (table: Table, rows: AnyRow[]): string => {
    const { columns } = shapeOf(table);
    return `INSERT INTO ${schema}.${table} AS t (${Object.keys(columns).join(', ')})
      SELECT * FROM ${unnestRows(columns, rows, parameters)} WHERE ${IF_MOVED}`;
  };
  const remove = (table: Table, rows: AnyRow[]): string => {
    const { key, columns } = shapeOf(table);
    const keyColumns = Object.fromEntries(key.map((name) => [name, columns[name]]));
    return `DELETE FROM ${schema}.${table} t USING ${unnestRows(keyColumns, rows, parameters)}
      WHERE ${key.map((name) => `t.${name} = r.${name}`).join(' AND ')} AND ${IF_MOVED}`;
  };

  const deleted: Partial<Record<Table, AnyRow[]>> = changes.deleted;
  const writes: string[] = [];
  for (const table of TABLE_NAMES) {
    const [inserted, upserted] = [changes.inserted[table], changes.upserted[table]];
    if (inserted.length > 0) writes.push(insert(table, inserted));
    if (upserted.length > 0) writes.push(`${insert(table, upserted)} ${onConflict(table)}`);
    if (deleted[table]?.length) writes.push(remove(table, deleted[table]));
  }
  const limits = (by: Map<string, Instant>): string =>
    unnestRows(
      { key: 'text', at: 'bigint' },
      [...by].map(([key, at]) => ({ key, at })),
      parameters,
    );
  const { gaps, status_history: history } = changes.cutBack;
  if (gaps.size > 0) {
    writes.push(`UPDATE ${schema}.gaps t SET to_at = greatest(t.from_at, r.at) FROM ${limits(gaps)}
      WHERE t.cluster = r.key AND t.to_at > r.at AND ${IF_MOVED}`);
  }
  if (history.size > 0) {
    writes.push(`UPDATE ${schema}.status_history t SET at = r.at FROM ${limits(history)}
      WHERE t.deployment_id = r.key AND t.at > r.at AND ${IF_MOVED}`);
    const columns = HISTORY.columns.map((name) => (name === 'at' ? 'least(t.at, r.at)' : `t.${name}`));
    writes.push(`UPDATE ${schema}.packed_history SET (first_at, last_at, rows) = (
        SELECT min(least(t.at, r.at)), max(least(t.at, r.at)), array_agg(ROW(${columns.join(', ')})::${HISTORY.rowType})
        FROM unnest(rows) t LEFT JOIN ${limits(history)} ON t.deployment_id = r.key)
      FROM ${limits(history)} WHERE ${holds('r.key')} AND last_at > r.at AND ${IF_MOVED}`);
  }
  const steps = [`moved AS (${move})`, ...writes.map((write, index) => `write_${index} AS (${write})`)];
  return send(`WITH ${steps.join(',\n')} SELECT 1 AS moved FROM moved`, parameters.values);
}

function selectEvent(event: NonNullable<Commit['lastRead']>, parameters: Parameters): string {
  const [stream, version] = [parameters.add(event.stream, 'text'), parameters.add(event.version, 'integer')];
  return selectAll(EVENTS, {
    columns: 'id',
    where: `stream = ${stream} AND version = ${version} AND id::text = ${parameters.add(event.id, 'text')}`,
    packs: holdsAfter(stream, `${version} - 1`),
  });
}

/** Apart, so that a write that waits its turn holds no rows. */
function send(statement: string, values: unknown[]): Write {
  return async (sql) => (await sql.query(statement, values)).length === 1;
}

function onConflict(table: Table): string {
  const { key, columns } = shapeOf(table);
  const assignments = Object.keys(columns)
    .slice(key.length)
    .map((name) => `${name} = ${table === 'tallies' ? `t.${name} + ` : ''}excluded.${name}`);
  return `ON CONFLICT (${key.join(', ')}) DO UPDATE SET ${assignments.join(', ')}`;
}
