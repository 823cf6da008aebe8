import { openEmbedded } from '#database/connection/open-embedded';
import { openPostgres } from '#database/connection/open-postgres';
import type { Database } from '#database/database';
import type { EventLog } from '#events/event-log';
import { PostgresLog } from '#events/postgres/postgres-log';

export interface StoreSettings {
  databaseUrl?: string | null;
  eventStoreUrl?: string | null;
  /** Used, and locked, only when there is no `databaseUrl`. */
  dataDir: string;
}

export interface Store {
  database: Database;
  log: EventLog;
  close(): Promise<void>;
}

/** Opens the configured database and log, and brings the schema up to date. */
export async function openStore({ databaseUrl, dataDir }: StoreSettings): Promise<Store> {
  const database = await (databaseUrl ? openPostgres(databaseUrl) : openEmbedded(dataDir));
  const log = new PostgresLog(database);
  return {
    database,
    log,
    async close() {
      await log.close();
      await database.close();
    },
  };
}
