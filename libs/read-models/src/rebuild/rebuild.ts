import { setTimeout as sleep } from 'node:timers/promises';
import { LONG_TRANSACTION, type Sql } from '#database/database';
import { SECOND_MS } from '#domain/time';
import { readWrittenTrim } from '#engine/baselines/baseline';
import { TABLE_NAMES } from '#engine/fold/rows';
import { findCheckpoint, readCheckpoint } from '../statuses/checkpoint.js';
import { LIVE_SCHEMA, PROJECTED_CHANNEL, searchableColumns } from '../statuses/schema.js';
import { HistoryCarrier } from './history-carrier.js';
import { isSameLog } from './same-log.js';
import {
  asTakenOver,
  SideFold,
  takenOver,
  type FoldOptions,
  type Storage,
  type Unfoldable,
} from './side-fold.js';
import {
  createSideSchema,
  dropSchema,
  hasOtherRules,
  isResumable,
  lockSideSchemas,
  NEXT_SCHEMA,
  RETIRED_SCHEMA,
} from './side-schema.js';
import { keepLiveHistory, restoreToldHistory } from './told-history.js';

/** The switch holds up the live projector, so a frozen rebuild must lose it before reads turn stale. */
const SWITCH = { ...LONG_TRANSACTION, idleTimeoutMs: 15 * SECOND_MS };

/** A pass that took no more than this leaves the switch little to do. */
const FEW_DEPLOYMENTS = 500;
const MAX_PASSES = 8;
/** An event is dated before it commits. The switch waits for those under way, to date the change of rules before them. */
const APPEND_MS = SECOND_MS;

export interface RebuildResult {
  /** Those folded by this run. */
  events: number;
  resumed: boolean;
  deployments: number;
  unfoldable: Unfoldable[];
}

/** What the live read models were built from that differs now. */
interface Change {
  rules: boolean;
  log: boolean;
}

/** Builds new read models beside the live ones, from where an earlier run stopped, and switches to them. */
export async function rebuild(storage: Storage, options: FoldOptions = {}): Promise<RebuildResult> {
  const { database, log } = storage;
  const trim = await readWrittenTrim(log);
  const begun = (await isResumable(database, NEXT_SCHEMA, trim))
    ? await readCheckpoint(database, NEXT_SCHEMA)
    : null;
  const resumed = begun?.position != null && (await isSameLog(log, begun));
  if (!resumed) await createSideSchema(database, NEXT_SCHEMA, trim);

  const side = await SideFold.claim(storage, NEXT_SCHEMA, options);
  await side.fold(database, log);
  // Without statistics, the first queries after the switch would be planned blind.
  const tables = TABLE_NAMES.map(
    (table) => `${NEXT_SCHEMA}.${table} (${searchableColumns(table).join(', ')})`,
  );
  await database.transaction((sql) => sql.query(`ANALYZE ${tables.join(', ')}`), LONG_TRANSACTION);
  await dropSchema(database, RETIRED_SCHEMA);
  await side.fold(database, log);

  const live = await findCheckpoint(database, LIVE_SCHEMA);
  const change = { rules: hasOtherRules(live), log: live === null || !(await isSameLog(log, live)) };
  const carrier =
    live && change.rules && !change.log ? new HistoryCarrier(NEXT_SCHEMA, live.projectedThrough) : null;
  for (let pass = 0; carrier && pass < MAX_PASSES; pass += 1) {
    const taken = await carrier.pass(database, options.signal).catch(asTakenOver);
    await side.fold(database, log);
    if (taken <= FEW_DEPLOYMENTS) break;
  }
  await database.transaction((sql) => switchOver(sql, storage, side, change, carrier), SWITCH);
  database.notify(PROJECTED_CHANNEL);
  await dropSchema(database, RETIRED_SCHEMA);

  const [listed] = await database.query<{ count: number }>(
    `SELECT count(*) FROM ${LIVE_SCHEMA}.deployments WHERE NOT removed`,
  );
  return { events: side.events, resumed, deployments: listed?.count ?? 0, unfoldable: side.unfoldable };
}

/** Renaming a schema locks none of its tables, so no query waits for the switch or fails by it. */
async function switchOver(
  sql: Sql,
  storage: Storage,
  side: SideFold,
  change: Change,
  carrier: HistoryCarrier | null,
): Promise<void> {
  // Packing takes two statements, and both must meet the same schema.
  await lockSideSchemas(sql);
  // Under the same rules this slow part need not hold up the projector.
  if (!change.rules) await carryOver(sql, change);

  const live = await findCheckpoint(sql, LIVE_SCHEMA, true);
  // The new models must not be behind the live ones, or users would see time go back.
  // Nothing else can have written to the embedded database meanwhile.
  if (!storage.database.embedded) {
    if (carrier) await sleep(APPEND_MS);
    await side.fold(storage.database, storage.log);
  }
  if ((await findCheckpoint(sql, NEXT_SCHEMA, true))?.writer !== side.checkpoint.writer) throw takenOver();

  if (change.rules) await (carrier ? carrier.lastPass(sql) : carryOver(sql, change));
  // Both writers change, which makes the live projector start again. It inherits the old models' age, so that
  // it still puts on record any stall that users saw.
  await sql.query(`
    UPDATE ${LIVE_SCHEMA}.checkpoint SET writer = -1;
    UPDATE ${NEXT_SCHEMA}.checkpoint SET writer = 0, projected_through = ${live?.projectedThrough ?? 0};
    DROP SCHEMA IF EXISTS ${RETIRED_SCHEMA} CASCADE;
    ALTER SCHEMA ${LIVE_SCHEMA} RENAME TO ${RETIRED_SCHEMA};
    ALTER SCHEMA ${NEXT_SCHEMA} RENAME TO ${LIVE_SCHEMA}`);
}

async function carryOver(sql: Sql, change: Change): Promise<void> {
  if (change.rules) await keepLiveHistory(sql);
  // Positions of another log mean nothing in this one. The audit index fills again, and webhooks go on from the head.
  if (change.log) {
    await sql.query(`
      UPDATE audit.checkpoint SET position = NULL;
      DELETE FROM audit.events;
      DELETE FROM audit.packed_events;
      DELETE FROM webhook_cursor;
      UPDATE told_history SET position = '' WHERE position <> ''`);
  }
  await restoreToldHistory(sql, NEXT_SCHEMA);
}
