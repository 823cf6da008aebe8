import { DAY_MS, type Instant } from '#domain/time';
import type { Sql } from '../database.js';

/** Longer than any deadline that could still be waiting from before a step. */
const KEEP_STEPS_MS = 7 * DAY_MS;

export type Span = [from: Instant, to: Instant];

export interface ClockReading {
  now: Instant;
  /** The times that the clock stepped forward over. They do not overlap, though several processes noted each. */
  skipped: Span[];
}

export async function readClock(sql: Sql): Promise<ClockReading> {
  const [reading] = await sql.query<ClockReading>(
    `SELECT floor(extract(epoch FROM clock_timestamp()) * 1000)::bigint AS now,
       coalesce(json_agg(ARRAY[lower(span), upper(span)]), '[]') AS skipped
     FROM unnest((SELECT range_agg(int8range(from_at, to_at)) FROM clock_steps)) AS span`,
  );
  if (!reading) throw new Error('The database gave no time');
  return reading;
}

export async function noteStepForward(sql: Sql, [from, to]: Span): Promise<void> {
  await sql.query(
    'WITH old AS (DELETE FROM clock_steps WHERE to_at < $3) INSERT INTO clock_steps VALUES ($1, $2)',
    [from, to, from - KEEP_STEPS_MS],
  );
}

/** For a clock that was set back: it will now pass through the times that it had skipped. */
export async function cutStepsAt(sql: Sql, now: Instant): Promise<void> {
  await sql.query('UPDATE clock_steps SET to_at = greatest(from_at, $1) WHERE to_at > $1', [now]);
}
