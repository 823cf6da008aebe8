import { mkdirSync, writeFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { tidy } from '#database/connection/embedded-upkeep';
import { openStore, type Store } from '#database/store';
import { scratchFolder } from '../../support/scratch.js';
import { runCandor, startServer } from '../../support/server.js';

describe('the embedded database', () => {
  const scratch = scratchFolder();

  const dataDir = scratch('data');
  let whileFrozen: { pid?: number; error: Error };
  let store: Store;

  beforeAll(async () => {
    const server = await startServer({ env: { CANDOR_DATA_DIR: dataDir } });
    try {
      await server.createToken({ roles: ['VIEWER'] });
      await server.kill('SIGSTOP');
      whileFrozen = { pid: server.pid, error: await openStore({ dataDir }).catch((error) => error) };
    } finally {
      await server.kill('SIGKILL');
      await server.stop();
    }
    store = await openStore({ dataDir });
  });

  afterAll(() => store.close());

  it('keeps its folder locked even while its process is frozen', () => {
    expect(whileFrozen.error.message).toContain(
      `CANDOR_DATA_DIR: cannot use ${dataDir}: it is already open in process ${whileFrozen.pid}.`,
    );
  });

  it('opens after kill -9, with what was acknowledged', async () => {
    expect(await store.log.readLast('system-access')).toMatchObject({ type: 'TokenCreated' });
  });

  it('keeps commits apart from the rollbacks that share its one connection', async () => {
    const { database } = store;
    await database.query('CREATE TABLE numbers (n integer)');
    const insert = 'INSERT INTO numbers VALUES ($1)';
    const keepIfOdd = (n: number) =>
      database.transaction(async (sql) => {
        await sql.query(insert, [n]);
        await sql.query('SELECT 1 / $1::integer', [n % 2]);
      });
    await Promise.allSettled(
      [1, 2, 3, 4].flatMap((n) => [keepIfOdd(n), database.orm.query(insert, [n * 10])]),
    );
    expect(await database.query('SELECT array_agg(n ORDER BY n) AS kept FROM numbers')).toEqual([
      { kept: [1, 3, 10, 20, 30, 40] },
    ]);
  });

  it('gets back the space of deleted rows', async () => {
    const { database } = store;
    await database.query('CREATE TABLE churn AS SELECT generate_series(1, 5000)');
    await database.query('DELETE FROM churn');
    await tidy(database);
    expect(await database.query(`SELECT pg_relation_size('churn') AS bytes`)).toEqual([{ bytes: 0 }]);
  });

  it('refuses a folder of another PostgreSQL major version, and says how to move it', async () => {
    mkdirSync(scratch('old', 'postgres'), { recursive: true });
    writeFileSync(scratch('old', 'postgres', 'PG_VERSION'), '16\n');
    await expect(openStore({ dataDir: scratch('old') })).rejects.toThrow(
      /holds PostgreSQL 16 data.*candor log export/,
    );
  });

  it('refuses a path that is a file', async () => {
    writeFileSync(scratch('file'), '');
    await expect(openStore({ dataDir: scratch('file') })).rejects.toThrow(
      /^CANDOR_DATA_DIR: cannot use .*file: /,
    );
  });

  it('does not export an empty log from a mistyped folder', async () => {
    expect(
      await runCandor(['log', 'export', scratch('out.jsonl')], { CANDOR_DATA_DIR: scratch('typo') }),
    ).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(`There is no Candor data in ${scratch('typo')}`),
    });
  });
});
