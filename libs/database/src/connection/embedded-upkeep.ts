import { MINUTE_MS } from '#domain/time';
import type { Sql } from '../database.js';

const UPKEEP_EVERY_MS = MINUTE_MS;
/** A table is due after this many changed rows, plus a share of its size, much as autovacuum has it. */
const DUE_ROWS = 500;
const DUE_SHARE = 0.2;

/** PGlite has no autovacuum and no checkpointer. Without this its files only grow, and its plans go blind. */
export async function tidy(sql: Sql): Promise<void> {
  await sql.query('SELECT pg_stat_force_next_flush()');
  const due = await sql.query<{ name: string }>(
    `SELECT relid::regclass::text AS name FROM pg_stat_user_tables
     WHERE greatest(n_dead_tup, n_mod_since_analyze) > ${DUE_ROWS} + ${DUE_SHARE} * n_live_tup`,
  );
  for (const { name } of due) await sql.query(`VACUUM (ANALYZE) ${name}`);
  await sql.query('CHECKPOINT');
}

/** Returns how to stop. A round that fails is made up for by the next. */
export function startUpkeep(sql: Sql): () => void {
  const timer = setInterval(() => void tidy(sql).catch(() => undefined), UPKEEP_EVERY_MS).unref();
  return () => clearInterval(timer);
}
