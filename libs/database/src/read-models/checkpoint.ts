import type { Position, RecordedEvent } from '#domain/events/envelope';
import type { Instant } from '#domain/time';
import type { Sql } from '../database.js';
import { LIVE_SCHEMA } from './rows.js';

export type EventRef = Pick<RecordedEvent, 'id' | 'stream' | 'version'>;

export interface Checkpoint {
  /** The last event that the read models hold. */
  position: Position | null;
  /** The last event that is no confirmation, as those get dropped. A log without it is another log. */
  anchor: EventRef | null;
  projectedThrough: Instant;
  /** Null until something is projected. */
  rulesVersion: number | null;
  /** The lease token of the one projector that may write. */
  writer: number;
}

const COLUMNS = `position, anchor, projected_through AS "projectedThrough",
  rules_version AS "rulesVersion", writer`;

export async function readCheckpoint(sql: Sql, schema = LIVE_SCHEMA): Promise<Checkpoint> {
  const [checkpoint] = await sql.query<Checkpoint>(`SELECT ${COLUMNS} FROM ${schema}.checkpoint`);
  if (!checkpoint) throw new Error(`${schema}.checkpoint is empty. Run: candor rebuild`);
  return checkpoint;
}

/** Fences out every earlier writer. Null when a later one already has the read models. */
export async function claimCheckpoint(
  sql: Sql,
  writer: number,
  schema = LIVE_SCHEMA,
): Promise<Checkpoint | null> {
  const [checkpoint] = await sql.query<Checkpoint>(
    `UPDATE ${schema}.checkpoint SET writer = $1 WHERE writer <= $1 RETURNING ${COLUMNS}`,
    [writer],
  );
  return checkpoint ?? null;
}
