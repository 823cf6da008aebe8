import type pg from 'pg';

/** A pooler hands its clients a made-up process id. Its sessions are shared, so they must be left as they are. */
export async function isBehindPooler(client: pg.ClientBase): Promise<boolean> {
  const { rows } = await client.query<{ pid: number }>('SELECT pg_backend_pid() AS pid');
  return rows[0]?.pid !== (client as unknown as { processID: number }).processID;
}
