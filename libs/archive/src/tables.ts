import pg from 'pg';
import type { Sql } from '#database/database';

/** The log itself, and what belongs to running processes, to one database or to positions in one log. */
const NEVER_MOVED = [
  'clock_steps',
  'counted_time',
  'events',
  'log_head',
  'migrations',
  'packed_events',
  'typeorm_metadata',
  'projector_lease',
  'webhook_cursor',
  'workers',
];
/** These go with every export. */
export const TOLD_TABLES = ['told_history', 'told_through'] as const;

/** Small, because a row can hold a whole manifest. */
const PAGE_ROWS = 200;

export type TableRow = Record<string, unknown>;

export interface TableShape {
  name: string;
  /** Those that can be written. */
  columns: string[];
  references: string[];
}

export const quote = pg.escapeIdentifier;
export const isTold = (table: string): boolean => TOLD_TABLES.some((told) => told === table);

/** Every table that an export may hold, each after those that it refers to. A new table needs no entry here. */
export async function movableTables(sql: Sql): Promise<TableShape[]> {
  const tables = await sql.query<TableShape>(
    `SELECT relname AS name,
       ARRAY(SELECT attname::text FROM pg_attribute
             WHERE attrelid = t.oid AND attnum > 0 AND NOT attisdropped AND attgenerated = '' ORDER BY attnum) AS columns,
       ARRAY(SELECT other.relname::text FROM pg_constraint JOIN pg_class other ON other.oid = confrelid
             WHERE conrelid = t.oid) AS "references"
     FROM pg_class t
     WHERE relnamespace = to_regnamespace(quote_ident(current_schema())) AND relkind = 'r' AND relname <> ALL ($1::text[])
     ORDER BY relname`,
    [NEVER_MOVED],
  );
  const entered = new Set<TableShape>();
  const withParents = (table: TableShape): TableShape[] => {
    if (entered.has(table)) return [];
    entered.add(table);
    return [...tables.filter(({ name }) => table.references.includes(name)).flatMap(withParents), table];
  };
  return tables.flatMap(withParents);
}

export async function countRows(sql: Sql, table: string): Promise<number> {
  const [result] = await sql.query<{ count: number }>(`SELECT count(*) FROM ${quote(table)}`);
  return result?.count ?? 0;
}

/** Needs a transaction. */
export async function* streamRows(sql: Sql, select: string): AsyncGenerator<TableRow> {
  await sql.query(`DECLARE exported NO SCROLL CURSOR FOR SELECT to_json(r) AS row FROM (${select}) r`);
  for (let more = true; more;) {
    const page = await sql.query<{ row: TableRow }>(`FETCH ${PAGE_ROWS} FROM exported`);
    for (const { row } of page) yield row;
    more = page.length === PAGE_ROWS;
  }
  await sql.query('CLOSE exported');
}

/** Inserts rows a page at a time. One whose key is already there is left as it is. */
export class RowLoader {
  private table = '';
  private rows: TableRow[] = [];
  private readonly loaded = new Set<string>();

  constructor(private readonly sql: Sql) {}

  async add(table: string, row: TableRow): Promise<void> {
    if (table !== this.table || this.rows.length === PAGE_ROWS) await this.flush();
    this.table = table;
    this.rows.push(row);
  }

  async finish(): Promise<void> {
    await this.flush();
    for (const table of this.loaded) await this.advanceSequences(quote(table));
  }

  private async flush(): Promise<void> {
    const rows = this.rows.splice(0);
    if (!rows[0]) return;
    const [table, columns] = [quote(this.table), Object.keys(rows[0]).map(quote).join(', ')];
    await this.sql.query(
      `INSERT INTO ${table} (${columns}) OVERRIDING SYSTEM VALUE
       SELECT ${columns} FROM json_populate_recordset(NULL::${table}, $1) ON CONFLICT DO NOTHING`,
      [JSON.stringify(rows)],
    );
    this.loaded.add(this.table);
  }

  private async advanceSequences(table: string): Promise<void> {
    const serials = await this.sql.query<{ name: string; sequence: string | null }>(
      `SELECT attname AS name, pg_get_serial_sequence($1, attname) AS sequence
       FROM pg_attribute WHERE attrelid = to_regclass($1) AND attnum > 0 AND NOT attisdropped`,
      [table],
    );
    for (const { name, sequence } of serials) {
      if (sequence) await this.sql.query(`SELECT setval($1, max(${quote(name)})) FROM ${table}`, [sequence]);
    }
  }
}
