// Each of these is one query over a table and its packs, so it misses no row that is moving between them.
import type { PackedTable } from './packed-table.js';

export interface Selection {
  columns: string;
  where: string;
  /** In place of `where`, for columns that a pack keeps in another form. */
  wherePacked?: string;
  /** Which packs can hold such rows. The others are not opened. */
  packs: string;
}

export interface Page extends Selection {
  /** These columns must be selected. */
  order: string[];
  descending?: boolean;
  limit: string | number;
}

export function selectPacked(
  { packs: from }: PackedTable,
  { columns, where, wherePacked = where, packs }: Selection,
): string {
  return `SELECT r.* FROM (SELECT rows FROM ${from} WHERE ${packs} OFFSET 0) pack,
    LATERAL (SELECT ${columns} FROM unnest(pack.rows) WHERE ${wherePacked}) r`;
}

/** Of the log, it gives each stream's last packed event twice. */
export function selectAll(table: PackedTable, selection: Selection): string {
  return `SELECT ${selection.columns} FROM ${table.table} WHERE ${selection.where} UNION ALL ${selectPacked(table, selection)}`;
}

/** For an order that follows the positions of the rows that match. */
export function selectPage(table: PackedTable, page: Page): string {
  return `SELECT DISTINCT ON (${page.order.join(', ')}) * FROM (
    (${pageOfTable(table, page)}) UNION ALL (${pageOfPacks(table, page)})) page ${sorted(page)} LIMIT ${page.limit}`;
}

/**
 * For an order that begins with the time, which follows positions only roughly. So any full page is found first, and
 * where it ends tells which packs can hold a better one.
 */
export function selectPageByTime(table: PackedTable, page: Page): string {
  const { descending, limit } = page;
  const reaching = (rows: string): string => {
    const end = `(SELECT ${descending ? 'min' : 'max'}(${table.time}) FROM ${rows} HAVING count(*) = ${limit})`;
    return descending
      ? `last_at >= coalesce(${end}, 0)`
      : `first_at <= coalesce(${end}, ${Number.MAX_SAFE_INTEGER})`;
  };
  const packs = `${reaching('unpacked')} AND ${page.packs}`;
  const some = pageOfPacks(table, { ...page, packs, columns: page.order.join(', ') });
  return `WITH unpacked AS (${pageOfTable(table, page)})
    SELECT * FROM unpacked UNION ALL ${selectPacked(table, { ...page, packs: `${reaching(`(${some}) packed`)} AND ${packs}` })}
    ${sorted(page)} LIMIT ${limit}`;
}

const sorted = ({ order, descending }: Page): string =>
  `ORDER BY ${order.map((column) => `${column} ${descending ? 'DESC' : 'ASC'}`).join(', ')}`;

const pageOfTable = ({ table }: PackedTable, page: Page): string =>
  `SELECT ${page.columns} FROM ${table} WHERE ${page.where} ${sorted(page)} LIMIT ${page.limit}`;

/** It opens one pack after another, and no more than the page needs. */
function pageOfPacks({ packs: from }: PackedTable, page: Page): string {
  const { columns, where, wherePacked = where, packs, descending, limit } = page;
  return `SELECT r.* FROM (
      SELECT rows FROM ${from} WHERE ${packs} ORDER BY ${descending ? 'first_position DESC' : 'last_position'} OFFSET 0
    ) pack, LATERAL (SELECT ${columns} FROM unnest(pack.rows) WHERE ${wherePacked} ${sorted(page)}) r LIMIT ${limit}`;
}
