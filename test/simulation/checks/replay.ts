import { TABLE_NAMES } from '#database/read-models/rows';
import type { Scene } from '../scene.js';
import { openFolder } from '../server/projector.js';
import { ReadModels } from '../server/read-models.js';
import { breach } from './breach.js';

/** The live rows, history included, came through restarts and odd batches. One fresh fold must give the same. */
export async function checkReplay({ log, models }: Scene): Promise<void> {
  const fresh = new ReadModels();
  const events = (await log.readAll(null, Infinity)).filter(
    ({ position }) => position <= models.checkpoint.position,
  );
  fresh.commit(await openFolder(fresh).fold(events));
  for (const table of TABLE_NAMES) {
    const [live, replayed] = [models.tables[table], fresh.tables[table]];
    if (live.size !== replayed.size)
      breach('replay', `${table} has ${live.size} rows, and ${replayed.size} on replay`);
    for (const [key, row] of live) {
      const other = replayed.get(key);
      const column = Object.keys(row).find((name) => row[name] !== other?.[name]);
      if (column)
        breach(
          'replay',
          `${table}.${column} of ${key} is\n${row[column]}\nand on replay\n${other?.[column]}`,
        );
    }
  }
}
