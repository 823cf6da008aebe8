import type { Sql } from '#database/database';
import type { Position } from '#domain/events/envelope';
import type { Instant } from '#domain/time';
import { moveIntoPack } from '#events/packs/write-packs';
import { packEvents } from '#events/postgres/packed-events';
import { PostgresLog } from '#events/postgres/postgres-log';
import { INDEX } from '#read-models/audit/packed-index';
import { lockSideSchemas } from '#read-models/rebuild/side-schema';
import { findCheckpoint } from '#read-models/statuses/checkpoint';
import { HISTORY } from '#read-models/statuses/packed-history';
import { LIVE_SCHEMA } from '#read-models/statuses/schema';
import { pause } from '#timing/pause';
import { hasFirstRelease } from './first-release.js';
import { STEP, type TrimContext } from './steps.js';

const PACKS_PER_STEP = 8;

/** Packs the events, history and audit entries from before `cutoff`. It rests as long as each step took. */
export async function packOld({ database, engine, signal }: TrimContext, cutoff: Instant): Promise<void> {
  const packers = [
    (sql: Sql, through: Position) => moveIntoPack(sql, INDEX, through),
    (sql: Sql, through: Position) => moveIntoPack(sql, HISTORY, through),
    ...(engine.log instanceof PostgresLog ? [packEvents] : []),
  ];
  for (let more = true; more && !signal.aborted;) {
    const startedAt = performance.now();
    more = await database.transaction(async (sql) => {
      await lockSideSchemas(sql);
      const through = await findLastPackable(sql, cutoff);
      if (!through || (await hasFirstRelease(sql))) return false;
      let unfinished = false;
      for (const pack of packers) {
        let made = 0;
        while (made < PACKS_PER_STEP && (await pack(sql, through))) made += 1;
        unfinished ||= made === PACKS_PER_STEP;
      }
      return unfinished;
    }, STEP);
    await pause(performance.now() - startedAt, signal);
  }
}

/** The audit index tells what is old. Nothing is packed ahead of the projector. */
async function findLastPackable(sql: Sql, cutoff: Instant): Promise<Position> {
  const [old] = await sql.query<{ position: Position | null }>(
    `SELECT greatest((SELECT max(last_position) FROM ${INDEX.packs}),
       (SELECT position FROM ${INDEX.table} WHERE recorded_at < $1 ORDER BY recorded_at DESC, position DESC LIMIT 1)) AS position`,
    [cutoff],
  );
  const [position, projected] = [
    old?.position ?? '',
    (await findCheckpoint(sql, LIVE_SCHEMA))?.position ?? '',
  ];
  return position < projected ? position : projected;
}
