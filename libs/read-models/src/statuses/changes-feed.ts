import type { Sql } from '#database/database';
import type { Health, Phase } from '#domain/catalogue/vocabulary';
import type { Position } from '#domain/events/envelope';
import type { Status } from '#domain/status/status';
import type { Cause, Row } from '#engine/fold/rows';
import { selectPage } from '#events/packs/select-packed';
import { HISTORY } from './packed-history.js';
import { parseStatus } from './statuses.js';

/** A place among the status changes. Positions are the log's, so it stays good across a rebuild. */
export interface FeedCursor {
  position: Position;
  step: number;
}

export interface StatusChange extends FeedCursor {
  at: number;
  status: Status;
  /** Null for a deployment that is new to the lists. */
  previous: { phase: Phase; health: Health } | null;
  /** Null unless it is a transition. */
  cause: Cause | null;
}

const LAST_STEP = 32_767;

const CHANGES = selectPage(HISTORY, {
  columns: 'position, step, at, previous_phase, previous_health, cause, status',
  where: '(position, step) > ($1, $2) AND position <= $3 AND step >= 0',
  packs: 'last_position >= $1 AND first_position <= $3',
  order: ['position', 'step'],
  limit: '$4',
});

export function feedCursorAfter(position: Position | null): FeedCursor {
  return { position: position ?? '', step: LAST_STEP };
}

/** Status changes of all deployments, in the log's order. */
export async function readChanges(
  sql: Sql,
  after: FeedCursor,
  { limit, through }: { limit: number; through: Position | null },
): Promise<StatusChange[]> {
  const rows = await sql.query<Row<'status_history'>>(CHANGES, [
    after.position,
    after.step,
    through ?? '',
    limit,
  ]);
  return rows.map((row) => ({
    position: row.position,
    step: row.step,
    at: row.at,
    status: parseStatus(row),
    previous:
      row.previous_phase === null
        ? null
        : { phase: row.previous_phase as Phase, health: row.previous_health as Health },
    cause: JSON.parse(row.cause ?? 'null') as Cause | null,
  }));
}
