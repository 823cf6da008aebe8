import type { Database, Sql } from '#database/database';
import type { FoldTarget, ReadModels } from '#engine/read-models';
import { SharedReads } from '#timing/shared-reads';
import { Wakeup } from '#timing/wakeup';
import { openMembers } from '../on-call/incidents.js';
import { readCheckpoint } from './checkpoint.js';
import { readClusters, readProjected } from './clusters.js';
import { deploymentsWithTimesAhead, dueDeployments } from './deadlines.js';
import { listDeployments, listUnfoldable, parseStates, recallSaved, selectStates } from './saved-states.js';
import { LIVE_SCHEMA, PROJECTED_CHANNEL } from './schema.js';
import { prepareWrite } from './write-changes.js';

const POLL_MS = 100;

/** With `holdsLog`, the log is a table of this database, and each commit checks that it still has what was read. */
export function sqlFoldTarget(sql: Sql, schema: string, holdsLog = false): FoldTarget {
  return {
    checkpoint: () => readCheckpoint(sql, schema),
    projectedClusters: () => readClusters(sql, schema),
    openMembers: () => openMembers(sql, schema),
    load: async (ids) => parseStates(await selectStates(sql, ids, schema)),
    prepare(commit) {
      const write = prepareWrite(schema, holdsLog ? commit : { ...commit, lastRead: undefined });
      return () => write(sql);
    },
  };
}

export function sqlReadModels(database: Database, holdsLog: boolean): ReadModels {
  const states = new SharedReads((ids: string[]) => selectStates(database, ids));
  return {
    ...sqlFoldTarget(database, LIVE_SCHEMA, holdsLog),
    load: async (ids) => parseStates(await states.read(ids)),
    projected: (cluster) => readProjected(database, cluster),
    async projectedThrough(position, waitMs, cluster) {
      const giveUpAt = performance.now() + waitMs;
      const wakeup = new Wakeup();
      const stopListening = database.listen(PROJECTED_CHANNEL, wakeup.wake);
      try {
        for (;;) {
          const projected = await readProjected(database, cluster);
          if ((projected.position ?? '') >= position || performance.now() > giveUpAt) return projected;
          await wakeup.wait(POLL_MS);
        }
      } finally {
        stopListening();
      }
    },
    listed: (cluster) => listDeployments(database, cluster),
    recall: (id, wanted) => recallSaved(database, id, wanted),
    unfoldable: (cluster) => listUnfoldable(database, cluster),
    due: (now, page) => dueDeployments(database, now, page),
    withTimesAhead: (now) => deploymentsWithTimesAhead(database, now),
  };
}
