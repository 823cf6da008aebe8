import { flushCompileCache } from 'node:module';
import type { DynamicModule } from '@nestjs/common';
import { EXIT } from '#config/exit-codes';
import { createLogger } from '#config/logger';
import type { Env } from '#config/readers';
import { readSettings } from '#config/settings';
import { shutdownSignal, untilAborted } from '#config/shutdown';
import { VERSION } from '#config/version';
import { openStore } from '#database/store';
import { badInput } from '#domain/errors';
import { CLOCK_SYNC_MS } from '#engine/clock';
import { DatabaseClock } from './database-clock.js';
import { auditSettings } from './settings-audit.js';
import { engineOn, StoreModule } from './store.module.js';

/** The 10 s that requests get to finish, and some more. It is within the 30 s that Kubernetes gives a pod. */
const SHUTDOWN_LIMIT_MS = 15_000;

export interface RunningServer {
  url: string;
  /** Lets requests finish, hands over the projector's lease, and closes the database. */
  close(): Promise<void>;
}

export interface RunningApi extends RunningServer {
  /** Set only at the very first start. It is stored hashed, so it must be shown now. */
  firstAdminToken: string | null;
}

export interface Projector {
  /** Serves probes and metrics, for a process that has no API. Gives the URL. */
  listen(): Promise<string>;
  start(): void;
  close(): Promise<void>;
}

/** One of them, or both. */
export interface ServerParts {
  api?: (store: DynamicModule) => Promise<RunningApi>;
  projector?: (store: DynamicModule) => Promise<Projector>;
}

const print = (line: string): boolean => process.stdout.write(`${line}\n`);

/** Starts the parts on one store. At the very first start it prints the admin token, unless a setting gives one. */
export async function serve(env: Env, parts: ServerParts): Promise<RunningServer> {
  const settings = readSettings(env);
  const logger = createLogger(env);
  if (!settings.databaseUrl && !(parts.api && parts.projector)) {
    throw badInput(
      'CANDOR_DATABASE_URL',
      `"candor ${Object.keys(parts).join()}" needs PostgreSQL, because only one process can open the ` +
        'embedded database. Set it, or run "candor serve".',
    );
  }

  const store = await openStore(settings);
  const clock = new DatabaseClock(store.database);
  // Requests and duties tell of a database that is away.
  const clockTimer = setInterval(() => void clock.sync().catch(() => undefined), CLOCK_SYNC_MS).unref();
  const started: Pick<RunningServer, 'close'>[] = [];
  const close = async (): Promise<void> => {
    await Promise.all(started.map((part) => part.close())).finally(() => {
      clearInterval(clockTimer);
      return store.close();
    });
  };
  try {
    await clock.sync();
    const engine = engineOn(store, settings, clock);
    const storeModule = StoreModule.of(engine, store.database, settings, logger);
    // Before the API, so that a start that a setting refuses has not used up the first admin token.
    const projector = await parts.projector?.(storeModule);
    if (projector) started.push(projector);
    const api = await parts.api?.(storeModule);
    if (api) started.push(api);
    if (api?.firstAdminToken) showFirstToken(api.url, api.firstAdminToken);
    const url = api?.url ?? (await projector?.listen()) ?? '';
    projector?.start();
    await auditSettings(engine, settings);
    if (store.database.embedded) {
      logger.warn(
        { dataDir: settings.dataDir },
        'The embedded database (PGlite) does not fsync, so a power cut can lose acknowledged events. ' +
          'For production, set CANDOR_DATABASE_URL',
      );
    }
    return { url, close };
  } catch (error) {
    await close();
    throw error;
  }
}

export async function serveUntilStopped(parts: ServerParts): Promise<void> {
  const stop = shutdownSignal();
  const server = await serve(process.env, parts);
  print(`Candor ${VERSION} (${Object.keys(parts).join(' and ')}) is listening on ${server.url}`);
  // Node.js writes it only at a clean exit, and it takes a third off the start after a crash.
  flushCompileCache();
  await untilAborted(stop);
  setTimeout(abandonShutdown, SHUTDOWN_LIMIT_MS).unref();
  await server.close();
}

/** A database that hangs keeps its connections from closing. Whatever was acknowledged is durable already. */
function abandonShutdown(): never {
  createLogger(process.env).error('Stopped without closing the database, which does not answer');
  process.exit(EXIT.server);
}

function showFirstToken(url: string, token: string): void {
  print('This is the first start. Keep its admin token, which cannot be shown again:\n');
  print(`  export CANDOR_TOKEN=${token}\n`);
  print(`Sign in to the console at ${url}/#token=${token}\n`);
}
