import { openHost, type Host } from '#host/host';
import { createLogger } from '#host/logger';
import { type Env, readSettings } from '#host/settings';
import { auditSettings } from '#host/settings-audit';
import { VERSION } from '#host/version';
import { outliveClosedOutput, print } from '../output/print.js';
import { EXIT } from '../shell/exit-codes.js';
import { shutdownSignal, untilAborted } from '../shell/shutdown.js';
import { usageError } from '../shell/failure.js';

/** The 10 s that requests get to finish, and some more. It is within the 30 s that Kubernetes gives a pod. */
const SHUTDOWN_LIMIT_MS = 15_000;

export type ServerPart = 'api' | 'projector';

export interface RunningServer {
  url: string;
  /** Lets requests finish, hands over the projector's lease, and closes the database. */
  close(): Promise<void>;
}

/** Starts the parts on one host. At the very first start it prints the admin token, unless a setting gives one. */
export async function serve(env: Env, parts: ServerPart[] = ['api', 'projector']): Promise<RunningServer> {
  const settings = readSettings(env);
  const logger = createLogger(env);
  if (!settings.databaseUrl && parts.length === 1) {
    throw usageError(
      `CANDOR_DATABASE_URL: "candor ${parts.join()}" needs PostgreSQL, because only one process can open the ` +
        'embedded database. Set it, or run "candor serve".',
    );
  }

  const host = await openHost(settings, logger);
  const started: Pick<RunningServer, 'close'>[] = [];
  const close = async (): Promise<void> => {
    await Promise.all(started.map((part) => part.close())).finally(() => host.close());
  };
  try {
    // Before the API, so that a start that a setting refuses has not used up the first admin token.
    const startProjector = parts.includes('projector')
      ? (await import('#projector/start-projector')).prepareProjector(host)
      : null;
    const front = parts.includes('api') ? await startApiAndShowToken(host) : await startProbesAlone(host);
    started.push(front);
    if (startProjector) started.push(startProjector());
    await auditSettings(host);
    if (host.database.embedded) {
      logger.warn(
        { dataDir: settings.dataDir },
        'The embedded database (PGlite) does not fsync, so a power cut can lose acknowledged events. ' +
          'For production, set CANDOR_DATABASE_URL',
      );
    }
    return { url: front.url, close };
  } catch (error) {
    await close();
    throw error;
  }
}

export async function serveUntilStopped(parts: ServerPart[]): Promise<void> {
  outliveClosedOutput();
  const stop = shutdownSignal();
  const server = await serve(process.env, parts);
  print(`Candor ${VERSION} (${parts.join(' and ')}) is listening on ${server.url}`);
  await untilAborted(stop);
  setTimeout(abandonShutdown, SHUTDOWN_LIMIT_MS).unref();
  await server.close();
}

/** A database that hangs keeps its connections from closing. Whatever was acknowledged is durable already. */
function abandonShutdown(): never {
  createLogger(process.env).error('Stopped without closing the database, which does not answer');
  process.exit(EXIT.server);
}

async function startApiAndShowToken(host: Host): Promise<RunningServer> {
  const api = await (await import('#api/start-api')).startApi(host);
  if (api.firstAdminToken) {
    print('This is the first start. Keep its admin token, which cannot be shown again:\n');
    print(`  export CANDOR_TOKEN=${api.firstAdminToken}\n`);
    print(`Sign in to the console at ${api.url}/#token=${api.firstAdminToken}\n`);
  }
  return api;
}

async function startProbesAlone(host: Host): Promise<RunningServer> {
  return (await import('#api/http/probes')).startProbes(host);
}
