// Callers take turns by a lock of their own, in a transaction.
import type { Queryable } from '../postgres/event-rows.js';
import { holdsAny, type PackedTable } from './packed-table.js';

/** A pack is full at either limit. Larger ones gain little, and each read opens a whole pack. */
const PACK_ROWS = 256;
const PACK_BYTES = 512_000;

export interface PackRange {
  first: string | number;
  last: string | number;
}

/** The pack of `members`, if there are any. Each subject's rows lie together, as they are much alike. */
function packOf(table: PackedTable, members: string): string {
  const { columns, rowType, subject, time, counted = 'true', summary } = table;
  return `WITH members AS MATERIALIZED (${members})
    SELECT min(position) AS first_position, max(position) AS last_position, min(${time}), max(${time}),
      (SELECT jsonb_object_agg(${subject}, span) FROM (
        SELECT ${subject}, ARRAY[min(version), max(version), count(*) FILTER (WHERE ${counted})] AS span FROM members GROUP BY 1) spans),
      array_agg(ROW(${columns.join(', ')})::${rowType} ORDER BY ${subject}, position)
      ${summary ? `, (${summary})` : ''}
    FROM members HAVING count(*) > 0`;
}

/** Copies the rows after the last pack into a new one. Null if those up to `through` do not fill it. */
export async function copyIntoPack(
  sql: Queryable,
  table: PackedTable,
  through: string | number,
): Promise<PackRange | null> {
  const next = `${table.table} WHERE ${table.packable}
    AND position > (SELECT coalesce(max(last_position), '0') FROM ${table.packs})`;
  const last = `SELECT min(position) FROM (
      SELECT position, count(*) OVER so_far AS rows, sum(${table.bytes}) OVER so_far AS bytes
      FROM (SELECT * FROM ${next} AND position <= $1 ORDER BY position LIMIT ${PACK_ROWS}) next WINDOW so_far AS (ORDER BY position)
    ) sums WHERE rows = ${PACK_ROWS} OR bytes >= ${PACK_BYTES}`;
  const columns = table.columns.map((name) => `${table.stored?.[name] ?? name} AS ${name}`);
  const members = `SELECT ${columns.join(', ')} FROM ${next} AND position <= (${last}) FOR UPDATE`;
  const [range] = await sql.query<PackRange>(
    `INSERT INTO ${table.packs} ${packOf(table, members)} RETURNING first_position AS first, last_position AS last`,
    [through],
  );
  return range ?? null;
}

/** Gives whether there were rows enough. */
export async function moveIntoPack(sql: Queryable, table: PackedTable, through: string): Promise<boolean> {
  const range = await copyIntoPack(sql, table, through);
  if (!range) return false;
  await sql.query(`DELETE FROM ${table.table} WHERE ${table.packable} AND position BETWEEN $1 AND $2`, [
    range.first,
    range.last,
  ]);
  return true;
}

/** A statement that puts the rows of these packs back in a table that has no `stored` columns. */
export function unpack({ table, packs, columns }: PackedTable, which: string): string {
  return `WITH opened AS (DELETE FROM ${packs} WHERE ${which} RETURNING rows)
    INSERT INTO ${table} (${columns.join(', ')}) SELECT r.* FROM opened, unnest(rows) r ON CONFLICT DO NOTHING`;
}

/** A statement that writes these packs anew without the rows that match. */
export function deletePacked(table: PackedTable, { packs, where }: { packs: string; where: string }): string {
  const kept = `SELECT * FROM unnest(opened.rows) WHERE NOT (${where})`;
  return `WITH opened AS (DELETE FROM ${table.packs} WHERE ${packs} RETURNING rows)
    INSERT INTO ${table.packs} SELECT pack.* FROM opened, LATERAL (${packOf(table, kept)}) pack`;
}

/** From the packs alone. */
export async function deleteSubjects(sql: Queryable, table: PackedTable, subjects: string[]): Promise<void> {
  const [packs, where] = [holdsAny('$1::text[]'), `${table.subject} = ANY($1::text[])`];
  await sql.query(deletePacked(table, { packs, where }), [subjects]);
}
