import { once } from 'node:events';
import { extname, resolve } from 'node:path';
import { Worker } from 'node:worker_threads';
import { badInput } from '#domain/errors';
import type { Database } from '../database.js';
import { openDataSource } from './data-source.js';
import { discoverMappings } from './discover.js';
import { EmbeddedSocket } from './embedded-socket.js';
import { startUpkeep } from './embedded-upkeep.js';
import type { WorkerRequest, WorkerStart } from './embedded-worker.js';
import { Hints } from './hints.js';
import { hasPendingMigrations, migrate } from './migrate.js';
import { PooledDatabase } from './pooled-database.js';
import { type ShareLimits, Shares } from './shares.js';

/** How long a query may wait for the one connection. */
const TURN_TIMEOUT_MS = 60_000;
/** One at a time, so that a query with no owner waits for at most one that has. */
const SHARE_LIMITS: ShareLimits = {
  each: { read: 1, scan: 1, write: 1 },
  scans: 1,
  all: 1,
  waitMs: TURN_TIMEOUT_MS,
};

async function startWorker(folder: string): Promise<Worker> {
  const worker = new Worker(new URL(`./embedded-worker${extname(import.meta.url)}`, import.meta.url), {
    workerData: folder,
    execArgv: ['--disable-warning=ExperimentalWarning'],
  });
  const [start] = (await once(worker, 'message')) as [WorkerStart];
  // With no listener for its errors from here on, a crash of the database ends the process too.
  if ('ready' in start) return worker;
  await worker.terminate();
  throw badInput('CANDOR_DATA_DIR', `cannot use ${folder}: ${start.problem}`);
}

async function stopWorker(worker: Worker): Promise<void> {
  worker.postMessage('stop' satisfies WorkerRequest);
  await once(worker, 'message');
  await worker.terminate();
}

export async function openEmbedded(dataDir: string): Promise<Database> {
  const [worker, mappings] = await Promise.all([startWorker(resolve(dataDir)), discoverMappings()]);
  try {
    const orm = await openDataSource(
      {
        stream: () => new EmbeddedSocket(worker),
        // Stated, so that the `PG*` variables of the shell do not apply.
        user: 'postgres',
        database: 'postgres',
        ssl: false,
        max: 1,
        idleTimeoutMillis: 0,
        connectionTimeoutMillis: TURN_TIMEOUT_MS,
      },
      mappings,
    );
    if (await hasPendingMigrations(orm)) await migrate(orm, { shared: false });
    const database = new PooledDatabase(orm, new Hints(), new Shares(SHARE_LIMITS), () => {
      stopUpkeep();
      return stopWorker(worker);
    });
    const stopUpkeep = startUpkeep(database);
    return database;
  } catch (error) {
    await stopWorker(worker);
    throw error;
  }
}
