import { LONG_TRANSACTION, type Sql } from '#database/database';
import { logWithin } from '#database/store';
import { isTransition } from '#domain/freshness/transition';
import type { Status } from '#domain/status/status';
import { type Table, TABLE_NAMES } from '#engine/fold/rows';
import { findCheckpoint } from '../statuses/checkpoint.js';
import { WHOLE_HISTORY } from '../statuses/packed-history.js';
import { LIVE_SCHEMA, shapeOf } from '../statuses/schema.js';
import { isSameLog } from './same-log.js';
import { type FoldOptions, SideFold, type Storage, type Unfoldable } from './side-fold.js';
import { CHECK_SCHEMA, createSideSchema, dropSchema, hasOtherRules } from './side-schema.js';
import { restoreToldHistory } from './told-history.js';

const EXAMPLE_KEYS = 5;
const PAGE_STATUSES = 1000;

export interface FreshFold {
  sql: Sql;
  /** Why the live models are no fold of this log under these rules, if that is so. */
  mismatch: 'RULES' | 'LOG' | null;
  unfoldable: Unfoldable[];
  /** A trim has yet to delete some of the live rows that it takes. */
  trimming: boolean;
}

/** Folds the log aside, exactly as far as the live models have it, and lets `compare` see both at that instant. */
export async function withFreshFold<T>(
  { database, log }: Storage,
  options: FoldOptions,
  compare: (fold: FreshFold) => Promise<T>,
): Promise<T> {
  const before = await findCheckpoint(database, LIVE_SCHEMA);
  const sameLog = before !== null && (await isSameLog(log, before));
  await createSideSchema(database, CHECK_SCHEMA);
  const side = await SideFold.claim({ database, log }, CHECK_SCHEMA, options);
  await side.fold(database, log, sameLog ? before.position : undefined);
  const result = await database.transaction(
    async (sql) => {
      const live = await findCheckpoint(sql, LIVE_SCHEMA);
      if (sameLog) await side.fold(sql, logWithin(sql, log), live?.position ?? null);
      await restoreToldHistory(sql, CHECK_SCHEMA);
      const mismatch = !sameLog ? 'LOG' : hasOtherRules(live) ? 'RULES' : null;
      return compare({
        sql,
        mismatch,
        unfoldable: side.unfoldable,
        trimming: side.lastOfRetention?.type === 'BaselinesWritten',
      });
    },
    { ...LONG_TRANSACTION, snapshot: true },
  );
  await dropSchema(database, CHECK_SCHEMA);
  return result;
}

export interface TableDifference {
  table: Table;
  rows: number;
  /** The keys of the first few. */
  examples: string[];
}

const TRIMMED_TABLES: Table[] = [
  'changes',
  'serving',
  'revisions',
  'incident_members',
  'idempotency_keys',
  'tasks',
];

/** Which rows of `t` must be the same in both. */
function comparable(table: Table, trimming: boolean): string {
  const unless = (condition: string): string =>
    `NOT EXISTS (SELECT FROM ${CHECK_SCHEMA}.baselines b WHERE ${condition})`;
  const pending = `NOT EXISTS (SELECT FROM ${LIVE_SCHEMA}.baselines WHERE stream = b.stream AND trim = b.trim)`;
  // Whether a counter that came back to zero has a row depends on where batches ended.
  if (table === 'tallies') return '(deployments, should_serve, pods_ready, pods_total) <> (0, 0, 0, 0)';
  // The statuses that stay of the trimmed time may have been told under earlier rules.
  if (table === 'status_history')
    return unless('b.deployment_id = t.deployment_id AND t.version <= b.version');
  if (!trimming) return 'true';
  if (table === 'gaps') return 'false';
  if (table === 'baselines') return unless(`b.stream = t.stream AND ${pending}`);
  return TRIMMED_TABLES.includes(table) ? unless(`b.deployment_id = t.deployment_id AND ${pending}`) : 'true';
}

export async function differingTables({ sql, trimming }: FreshFold): Promise<TableDifference[]> {
  const differences: TableDifference[] = [];
  for (const table of TABLE_NAMES) {
    const { key, columns } = shapeOf(table);
    const live = table === 'status_history' ? `(${WHOLE_HISTORY})` : `${LIVE_SCHEMA}.${table}`;
    const rowsOf = (source: string): string =>
      `(SELECT ${key.join(', ')}, md5(ROW(${Object.keys(columns).join(', ')})::text) AS digest
        FROM ${source} t WHERE ${comparable(table, trimming)})`;
    const found = await sql.query<{ key: string; rows: number }>(
      `SELECT concat_ws(' ', ${key.join(', ')}) AS key, count(*) OVER () AS rows
       FROM ${rowsOf(live)} live FULL JOIN ${rowsOf(`${CHECK_SCHEMA}.${table}`)} fresh USING (${key.join(', ')})
       WHERE live.digest IS DISTINCT FROM fresh.digest ORDER BY 1 LIMIT ${EXAMPLE_KEYS}`,
    );
    if (found[0]) differences.push({ table, rows: found[0].rows, examples: found.map((row) => row.key) });
  }
  return differences;
}

export type Headline = Pick<Status, 'phase' | 'reason' | 'health' | 'desiredRevision' | 'removed'>;

export interface StatusChange {
  id: string;
  from: Headline | null;
  to: Headline | null;
  /** The names of all fields that differ. */
  fields: string[];
  /** Whether the change would show in history. */
  transition: boolean;
}

function headline(status: Status | null): Headline | null {
  if (!status) return null;
  const { phase, reason, health, desiredRevision, removed } = status;
  return { phase, reason, health, desiredRevision, removed };
}

function describeChange(id: string, from: Status | null, to: Status | null): StatusChange {
  const names = Object.keys({ ...from, ...to }) as (keyof Status)[];
  const fields =
    from && to ? names.filter((name) => JSON.stringify(from[name]) !== JSON.stringify(to[name])) : [];
  return { id, from: headline(from), to: headline(to), fields, transition: !to || isTransition(from, to) };
}

function parseStatus(json: string | null): Status | null {
  try {
    return JSON.parse(json ?? 'null') as Status | null;
  } catch {
    // A damaged row is one of the reasons to rebuild.
    return null;
  }
}

export async function changedStatuses(sql: Sql): Promise<StatusChange[]> {
  await sql.query(`DECLARE changed CURSOR FOR
    SELECT id, live.status AS live, fresh.status AS fresh
    FROM ${LIVE_SCHEMA}.deployments live FULL JOIN ${CHECK_SCHEMA}.deployments fresh USING (id)
    WHERE live.status IS DISTINCT FROM fresh.status ORDER BY id`);
  const changes: StatusChange[] = [];
  for (;;) {
    const rows = await sql.query<{ id: string; live: string | null; fresh: string | null }>(
      `FETCH ${PAGE_STATUSES} FROM changed`,
    );
    changes.push(
      ...rows.map(({ id, live, fresh }) => describeChange(id, parseStatus(live), parseStatus(fresh))),
    );
    if (rows.length < PAGE_STATUSES) return changes;
  }
}
