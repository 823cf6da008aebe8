import { execFile, execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, existsSync, globSync, mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';

const INSTALL_FOLDERS = [
  '/usr/lib/postgresql/*/bin',
  '/usr/pgsql-*/bin',
  '/opt/homebrew/opt/postgresql*/bin',
];

/** The path of a program such as `initdb` or `pgbouncer`, or undefined. Distributions keep many off PATH. */
export function findProgram(name) {
  const installed = globSync(INSTALL_FOLDERS).sort((a, b) => b.localeCompare(a, 'en', { numeric: true }));
  const folders = [...installed, ...(process.env.PATH ?? '').split(delimiter), '/usr/sbin'];
  return folders.map((folder) => join(folder, name)).find((path) => existsSync(path));
}

export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** A scratch folder, and the spawn options to work in it. PostgreSQL and PgBouncer refuse to run as root. */
export function unprivilegedFolder() {
  const cwd = mkdtempSync(join(tmpdir(), 'candor-postgres-'));
  if (process.getuid?.() !== 0) return { cwd };
  const [uid, gid] = ['-u', '-g'].map((flag) => Number(execFileSync('id', [flag, 'nobody'])));
  chownSync(cwd, uid, gid);
  return { cwd, uid, gid };
}

/** A server of one's own from the local binaries, which a test may crash and start again. */
export async function startLocalPostgres() {
  const options = unprivilegedFolder();
  const run = (program, ...args) =>
    promisify(execFile)(findProgram(program), ['-D', 'data', ...args], options);
  const port = await freePort();
  const settings = `-p ${port} -c listen_addresses=127.0.0.1 -c unix_socket_directories= -c max_connections=300`;
  const start = () => run('pg_ctl', '-w', '-l', 'server.log', '-o', settings, 'start');
  const crash = () => run('pg_ctl', '-w', '-m', 'immediate', 'stop');
  await run('initdb', '-U', 'postgres', '-A', 'trust', '-E', 'UTF8', '--no-locale', '--no-sync');
  await start();
  return {
    url: `postgres://postgres@127.0.0.1:${port}/postgres`,
    start,
    crash,
    async stop() {
      if (existsSync(join(options.cwd, 'data', 'postmaster.pid'))) await crash();
      rmSync(options.cwd, { recursive: true, force: true });
    },
  };
}
