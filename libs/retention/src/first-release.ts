import type { Sql } from '#database/database';

/** A process of 0.1.0 would decide on a trimmed or packed stream as if it were whole. Later releases add their version to this name. */
export async function hasFirstRelease(sql: Sql): Promise<boolean> {
  const found = await sql.query(
    `SELECT FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'candor'`,
  );
  return found.length > 0;
}
