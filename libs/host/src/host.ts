import type { Logger } from 'pino';
import { Registry } from 'prom-client';
import type { Database } from '#database/database';
import { sqlReadModels } from '#database/read-models/sql-read-models';
import { Engine, type EnginePorts } from '#engine/engine';
import { PostgresLog } from '#events/postgres/postgres-log';
import { CLOCK_SYNC_MS, DatabaseClock } from './database-clock.js';
import type { Settings } from './settings.js';
import { openStore, type Store } from './store.js';
import { VERSION } from './version.js';

/** The engine on a real store, and what else the API and the projector share. */
export class Host extends Engine<EnginePorts & { clock: DatabaseClock; settings: Settings }> {
  readonly database: Database;
  readonly metrics = new Registry();
  private readonly clockTimer: NodeJS.Timeout;

  constructor(
    settings: Settings,
    readonly logger: Logger,
    private readonly store: Store,
  ) {
    const { database, log } = store;
    const readModels = sqlReadModels(database, log instanceof PostgresLog);
    super({ log, readModels, clock: new DatabaseClock(database), settings, version: VERSION });
    this.database = database;
    // Requests and duties tell of a database that is away.
    this.clockTimer = setInterval(() => void this.clock.sync().catch(() => undefined), CLOCK_SYNC_MS).unref();
  }

  close(): Promise<void> {
    clearInterval(this.clockTimer);
    return this.store.close();
  }
}

export async function openHost(settings: Settings, logger: Logger): Promise<Host> {
  const host = new Host(settings, logger, await openStore(settings));
  await host.clock.sync().catch(async (error: unknown) => {
    await host.close();
    throw error;
  });
  return host;
}
