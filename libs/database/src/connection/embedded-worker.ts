/**
 * The embedded database's thread, so that a long query never stalls the server's event loop.
 * It imports nothing of ours at run time, which lets Node run it from source too.
 */
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { PGlite } from '@electric-sql/pglite';

export type WorkerRequest = { connect: MessagePort } | 'stop';
export type WorkerStart = { ready: true } | { problem: string };

/** PGlite's files are tied to one major version. Raising this needs a way to move existing folders. */
const POSTGRES_MAJOR_VERSION = '19';
const SQLITE_BUSY = 5;
const TERMINATE = 'X'.charCodeAt(0);

/**
 * Node has no `flock`, but SQLite takes one. The kernel frees it however the process ends, and keeps it
 * while the process is merely frozen, which no lock file with a timestamp can promise.
 */
function lockFolder(folder: string): DatabaseSync {
  const lock = new DatabaseSync(join(folder, 'lock'));
  const pidFile = join(folder, 'pid');
  try {
    lock.exec('PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE');
  } catch (error) {
    lock.close();
    if ((error as { errcode?: number }).errcode !== SQLITE_BUSY) throw error;
    const holder = existsSync(pidFile)
      ? `process ${readFileSync(pidFile, 'utf8').trim()}`
      : 'another process';
    throw new Error(`it is already open in ${holder}. Stop that one, or choose another folder`, {
      cause: error,
    });
  }
  writeFileSync(pidFile, `${process.pid}\n`);
  return lock;
}

/** Made aside and then renamed, so that a first start which is killed leaves no half-made database. */
async function createDatabase(path: string): Promise<void> {
  const draft = `${path}.new`;
  rmSync(draft, { recursive: true, force: true });
  await (await PGlite.create(draft)).close();
  renameSync(draft, path);
}

async function openDatabase(path: string): Promise<PGlite> {
  if (!existsSync(path)) await createDatabase(path);
  const version = readFileSync(join(path, 'PG_VERSION'), 'utf8').trim();
  if (version !== POSTGRES_MAJOR_VERSION) {
    throw new Error(
      `it holds PostgreSQL ${version} data, and this release embeds ${POSTGRES_MAJOR_VERSION}. ` +
        'Run `candor log export --with-operational` with the release that wrote it, and import that into a new folder',
    );
  }
  return PGlite.create(path);
}

async function answer(database: PGlite, port: MessagePort, request: Uint8Array): Promise<void> {
  if (request[0] === TERMINATE) return;
  const chunks: Uint8Array[] = [];
  await database.execProtocolRawStream(request, { onRawData: (chunk) => chunks.push(chunk.slice()) });
  port.postMessage(Buffer.concat(chunks));
}

function serve(parent: MessagePort, database: PGlite, lock: DatabaseSync): void {
  let queue = Promise.resolve();
  const inTurn = (work: () => Promise<unknown>): void => {
    queue = queue.then(async () => void (await work()));
  };
  parent.on('message', (request: WorkerRequest) => {
    if (request === 'stop') {
      inTurn(async () => {
        await database.close();
        lock.close();
        parent.postMessage('stopped');
      });
      return;
    }
    // Every connection is the same session, so a new one must not inherit an open transaction.
    inTurn(() => database.exec('ROLLBACK'));
    request.connect.on('message', (bytes: Uint8Array) =>
      inTurn(() => answer(database, request.connect, bytes)),
    );
  });
}

async function start(parent: MessagePort, folder: string): Promise<WorkerStart> {
  let lock: DatabaseSync | undefined;
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    lock = lockFolder(folder);
    serve(parent, await openDatabase(join(folder, 'postgres')), lock);
    return { ready: true };
  } catch (error) {
    lock?.close();
    return { problem: (error as Partial<Error>).message ?? 'the embedded database did not start' };
  }
}

parentPort?.postMessage(await start(parentPort, workerData as string));
