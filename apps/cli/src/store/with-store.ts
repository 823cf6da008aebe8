import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { readSettings } from '#config/settings';
import type { Store } from '#database/store';
import { usageError } from '#domain/errors';

export const STORE_HELP =
  'It works on the store that CANDOR_DATABASE_URL, CANDOR_EVENTSTORE_URL and CANDOR_DATA_DIR name, and needs no server.';

/**
 * Opens the store that a server would, by the same settings. Only an import may find it empty: a server appends
 * as it starts, so an empty log means a wrong setting, and its export would pass for a backup.
 */
export async function withStore<T>(work: (store: Store) => Promise<T>, { create = false } = {}): Promise<T> {
  const settings = readSettings(process.env);
  if (!create && !settings.databaseUrl && !existsSync(join(settings.dataDir, 'postgres'))) {
    throw usageError(
      `There is no Candor data in ${settings.dataDir}. Set CANDOR_DATA_DIR or CANDOR_DATABASE_URL as for the server.`,
    );
  }
  const { openStore } = await import('#database/store');
  const store = await openStore(settings);
  try {
    if (!create && (await store.log.head()) === null) {
      throw usageError(
        'The log holds no events. Set CANDOR_DATABASE_URL, CANDOR_EVENTSTORE_URL and CANDOR_DATA_DIR as for the server.',
      );
    }
    return await work(store);
  } finally {
    await store.close();
  }
}
