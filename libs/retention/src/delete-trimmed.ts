import type { Sql } from '#database/database';
import { tryLockAgainstExports } from '#database/operational/export-lock';
import { logWithin } from '#database/store';
import type { Fact, Position, RecordedEvent } from '#domain/events/envelope';
import { baselineStream, parseStream } from '#domain/events/streams';
import type { WrittenTrim } from '#domain/events/trims';
import { readBaselines, type DeploymentBaseline, type StoredBaseline } from '#engine/baselines/baseline';
import type { Clock } from '#engine/clock';
import { countErased, deleteStreams } from '#erasure/erase-events';
import { deleteRowsOf } from '#erasure/erase-rows';
import { deleteExternalStreams, endExternalStreams } from '#erasure/external-log';
import type { EventLog } from '#events/event-log';
import { deletePacked } from '#events/packs/write-packs';
import { PostgresLog } from '#events/postgres/postgres-log';
import { INDEX } from '#read-models/audit/packed-index';
import { lockSideSchemas, sideSchemaProgress } from '#read-models/rebuild/side-schema';
import { findCheckpoint } from '#read-models/statuses/checkpoint';
import { LIVE_SCHEMA } from '#read-models/statuses/schema';
import { deleteTrimmedRows } from './delete-trimmed-rows.js';
import { inSteps, STEP, type TrimContext } from './steps.js';

const PAGE_EVENTS = 500;
const INDEX_ENTRIES_PER_STEP = 10_000;

/** It can begin again at any point. False if it must wait for a reader of the whole log. */
export async function deleteTrimmed(
  context: TrimContext,
  written: RecordedEvent<Fact<string, WrittenTrim>>,
): Promise<boolean> {
  const { database, engine, signal } = context;
  const trim = written.data;
  const exclusively = (work: (sql: Sql, log: EventLog) => Promise<void>): Promise<boolean> =>
    database.transaction(async (sql) => {
      await lockSideSchemas(sql);
      if ((await sideSchemaProgress(sql)) !== '' || !(await tryLockAgainstExports(sql))) return false;
      await work(sql, logWithin(sql, engine.log));
      return true;
    }, STEP);

  for await (const streams of inSteps(streamsOf(engine.log, written), signal)) {
    let left: [string, StoredBaseline][] = [];
    const trimmed = await exclusively(async (sql, log) => {
      const baselines = await readBaselines(log, streams, trim.number);
      for (const [stream, { version, storedAt }] of baselines) {
        await log.truncate(stream, version);
        await log.truncate(baselineStream(stream), storedAt);
      }
      await deleteTrimmedRows(sql, trim, baselines);
      left = [...baselines].filter(([, { deployment }]) => deployment && hasLeft(deployment));
    });
    if (!trimmed) return false;
    if (left.length === 0) continue;
    let gone: string[] = [];
    if (
      !(await exclusively(async (sql, log) => void (gone = await deleteWhole(sql, log, engine.clock, left))))
    )
      return false;
    await deleteExternalStreams(engine.log, gone.map(baselineStream));
  }

  while (await database.transaction((sql) => deleteIndexEntries(sql, trim.through), STEP))
    signal.throwIfAborted();
  return true;
}

/** Gives whether there may be more. */
async function deleteIndexEntries(sql: Sql, through: Position | null): Promise<boolean> {
  await lockSideSchemas(sql);
  await sql.query(deletePacked(INDEX, { packs: 'first_position <= $1', where: 'position <= $1' }), [through]);
  const deleted = await sql.query(
    `DELETE FROM audit.events WHERE position IN (
       SELECT position FROM audit.events WHERE position <= $1 ORDER BY position LIMIT ${INDEX_ENTRIES_PER_STEP}) RETURNING 1`,
    [through],
  );
  return deleted.length === INDEX_ENTRIES_PER_STEP;
}

/** A trim's baselines lie between its first two events. */
async function* streamsOf(log: EventLog, written: RecordedEvent): AsyncGenerator<string> {
  const [started] = await log.readStream({ stream: written.stream, afterVersion: written.version - 2 }, 1);
  for (let after = started?.position ?? null; ;) {
    const page: RecordedEvent[] = await log.readAll(after, PAGE_EVENTS);
    for (const { stream, position, endsDecision } of page) {
      if (position >= written.position) return;
      const { kind, subject } = parseStream(stream);
      if (kind === 'baseline' && endsDecision) yield subject;
      after = position;
    }
    if (page.length < PAGE_EVENTS) return;
  }
}

const hasLeft = ({ saved, status, pods, backups = [] }: DeploymentBaseline): boolean =>
  saved.work.length + backups.length === 0 &&
  (status ? saved.removed : pods.length + saved.runtime.resources.length === 0);

/** Gives the streams that went: those to which nothing has been added since. */
async function deleteWhole(
  sql: Sql,
  log: EventLog,
  clock: Clock,
  left: [string, StoredBaseline][],
): Promise<string[]> {
  await findCheckpoint(sql, LIVE_SCHEMA, true);
  await sql.query('SELECT FROM log_head FOR UPDATE');
  const ends: RecordedEvent[] = [];
  for (const [stream, { version }] of left) {
    const last = await log.readLast(stream);
    if (last && (last.version === version || last.type === 'StreamErased')) ends.push(last);
  }
  let streams = ends.map(({ stream }) => stream);
  if (log instanceof PostgresLog) await countErased(sql, await deleteStreams(sql, streams, await log.head()));
  else streams = await endExternalStreams(log, clock, ends);

  const ids = streams.map((stream) => parseStream(stream).subject);
  await deleteRowsOf(sql, ids);
  for (const table of ['deployments', 'deployment_states'])
    await sql.query(`DELETE FROM ${LIVE_SCHEMA}.${table} WHERE id = ANY($1::text[])`, [ids]);
  return streams;
}
