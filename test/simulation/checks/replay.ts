import { Folder } from '#engine/fold/folder';
import { keyColumnsOf, TABLE_NAMES } from '#engine/fold/rows';
import { MemoryReadModels } from '#engine/memory/memory-read-models';
import type { Scene } from '../scene.js';
import { breach } from './breach.js';

const keyed = (models: MemoryReadModels, table) =>
  new Map(
    models.rows(table).map((row) => [
      keyColumnsOf(table)
        .map((column) => row[column])
        .join(' '),
      row,
    ]),
  );

/** The live rows, history included, came through restarts and odd batches. One fresh fold must give the same. */
export async function checkReplay({ log, models }: Scene): Promise<void> {
  const fresh = new MemoryReadModels();
  const events = (await log.readAll(null, Infinity)).filter(
    ({ position }) => position <= models.committed.position,
  );
  const onUnfoldable = (_, error) => breach('replay', error.message);
  fresh.apply(
    await new Folder({ projectedClusters: new Map(), load: (ids) => fresh.load(ids), onUnfoldable }).fold(
      events,
    ),
  );
  for (const table of TABLE_NAMES) {
    const [live, replayed] = [keyed(models, table), keyed(fresh, table)];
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
