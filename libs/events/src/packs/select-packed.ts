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
  /** Among the rows that match, it must follow their positions. These columns must be selected. */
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

export function selectAll(table: PackedTable, selection: Selection): string {
  return `SELECT ${selection.columns} FROM ${table.table} WHERE ${selection.where} UNION ALL ${selectPacked(table, selection)}`;
}

const sorted = ({ order, descending }: Page): string =>
  `ORDER BY ${order.map((column) => `${column} ${descending ? 'DESC' : 'ASC'}`).join(', ')}`;

/** It opens one pack after another, and no more than the page needs. */
export function selectPackedPage({ packs: from }: PackedTable, page: Page): string {
  const { columns, where, wherePacked = where, packs, descending, limit } = page;
  return `SELECT r.* FROM (
      SELECT rows FROM ${from} WHERE ${packs} ORDER BY ${descending ? 'first_position DESC' : 'last_position'} OFFSET 0
    ) pack, LATERAL (SELECT ${columns} FROM unnest(pack.rows) WHERE ${wherePacked} ${sorted(page)}) r LIMIT ${limit}`;
}

/** A row that is both in the table and in a pack comes once. */
export function selectPage(table: PackedTable, page: Page): string {
  const { columns, where, order, limit } = page;
  return `SELECT DISTINCT ON (${order.join(', ')}) * FROM (
      (SELECT ${columns} FROM ${table.table} WHERE ${where} ${sorted(page)} LIMIT ${limit})
      UNION ALL (${selectPackedPage(table, page)})
    ) page ${sorted(page)} LIMIT ${limit}`;
}
