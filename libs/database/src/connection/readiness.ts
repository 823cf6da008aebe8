import { randomBytes } from 'node:crypto';
import type { Sql } from '../database.js';

/** Fails as a write would on a standby or in a read-only session, but takes no lock and writes nothing. */
export async function checkWritable(sql: Sql): Promise<void> {
  await sql.query(
    `DO $$ BEGIN
       IF current_setting('transaction_read_only')::boolean THEN
         RAISE read_only_sql_transaction USING MESSAGE = 'transaction_read_only is on';
       END IF;
     END $$`,
  );
}

/** Fills about 1 MB and frees it, since a small write can still fit into a page of a full disk. */
export async function checkDiskSpace(sql: Sql): Promise<void> {
  const table = `disk_check_${randomBytes(8).toString('hex')}`;
  await sql.query(
    `CREATE UNLOGGED TABLE ${table} AS SELECT repeat('x', 1000) FROM generate_series(1, 1000); DROP TABLE ${table}`,
  );
}
