import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe } from '@jest/globals';
import { eventually } from './eventually.js';
import { findProgram, freePort, unprivilegedFolder } from './postgres-local.js';
import { hasPostgres, queryOnce } from './postgres.js';

export const describeWithPgBouncer = hasPostgres && findProgram('pgbouncer') ? describe : describe.skip;

/** PgBouncer in transaction mode before one database, with few server connections so that clients must share them. */
export async function startPgBouncer(databaseUrl: string) {
  const options = unprivilegedFolder();
  const target = new URL(databaseUrl);
  const port = await freePort();
  const password = target.password && `password=${target.password}`;
  const settings = [
    '[databases]',
    `candor = host=${target.hostname} port=${target.port || 5432} dbname=${target.pathname.slice(1)} user=${target.username} ${password}`,
    '[pgbouncer]',
    'listen_addr = 127.0.0.1',
    `listen_port = ${port}`,
    'unix_socket_dir =',
    'auth_type = any',
    'pool_mode = transaction',
    'default_pool_size = 4',
    'server_round_robin = 1',
  ];
  writeFileSync(join(options.cwd, 'pgbouncer.ini'), `${settings.join('\n')}\n`);
  const child = spawn(findProgram('pgbouncer'), ['pgbouncer.ini'], { ...options, stdio: 'ignore' });
  const exited = once(child, 'exit');
  const url = `postgres://${target.username}@127.0.0.1:${port}/candor`;
  await eventually(() => queryOnce(url, 'SELECT 1'));
  return {
    url,
    async stop() {
      child.kill('SIGKILL');
      await exited;
      rmSync(options.cwd, { recursive: true, force: true });
    },
  };
}
