import type { Sql } from '../database.js';

const EXPIRY = `clock_timestamp() + $1::integer * interval '1 millisecond'`;

/**
 * Gives a fencing token, or null while another projector's lease is live. Only the database's clock is used.
 * A lease that would outlast a new one was given before that clock was set back, and counts as over.
 * A holder is named `NAME@VERSION`. One of 0.1.0 has no version, and is displaced, as it keeps a lease that it cannot use.
 * Tokens follow that clock, so that they keep growing even after a restore.
 */
export async function acquireProjectorLease(
  sql: Sql,
  holder: string,
  durationMs: number,
): Promise<number | null> {
  const [lease] = await sql.query<{ token: number }>(
    `INSERT INTO projector_lease AS l (token, holder, expires_at)
     VALUES ((extract(epoch FROM clock_timestamp()) * 1000)::bigint, $2, ${EXPIRY})
     ON CONFLICT (only_row) DO UPDATE
       SET token = greatest(l.token + 1, excluded.token), holder = excluded.holder, expires_at = excluded.expires_at
       WHERE l.expires_at NOT BETWEEN clock_timestamp() AND excluded.expires_at + interval '1 second'
         OR l.holder = excluded.holder OR (l.holder NOT LIKE '%@%' AND excluded.holder LIKE '%@%')
     RETURNING token`,
    [durationMs, holder],
  );
  return lease?.token ?? null;
}

/** False once another projector has taken over. A duration of 0 gives the lease up. */
export async function renewProjectorLease(sql: Sql, token: number, durationMs: number): Promise<boolean> {
  const rows = await sql.query(
    `UPDATE projector_lease SET expires_at = ${EXPIRY} WHERE token = $2 RETURNING token`,
    [durationMs, token],
  );
  return rows.length === 1;
}

export async function projectorLeaseHolder(sql: Sql): Promise<string | null> {
  const [lease] = await sql.query<{ holder: string }>(
    'SELECT holder FROM projector_lease WHERE expires_at > clock_timestamp()',
  );
  return lease?.holder ?? null;
}
