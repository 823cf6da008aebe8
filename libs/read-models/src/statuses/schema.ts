import type { Columns, ColumnType } from '#database/bulk';
import { keyColumnsOf, type Table, TABLES } from '#engine/fold/rows';

export const LIVE_SCHEMA = 'read_models';

/** Notified after each commit of the projector. */
export const PROJECTED_CHANNEL = 'projected';

export function shapeOf(table: Table): { key: string[]; columns: Columns<Record<string, unknown>> } {
  const entries = Object.entries<string>(TABLES[table].columns);
  return {
    key: keyColumnsOf(table),
    columns: Object.fromEntries(entries.map(([name, type]) => [name, type.replace('?', '') as ColumnType])),
  };
}

/** All but the documents, which SQL never looks into. */
export function searchableColumns(table: Table): string[] {
  return Object.entries(shapeOf(table).columns).flatMap(([name, type]) => (type === 'document' ? [] : name));
}
