import type { Sql } from '#database/database';
import type { Position, RecordedEvent } from '#domain/events/envelope';
import { RETENTION_STREAM, type TrimFact } from '#domain/events/trims';
import { RULES_VERSION } from '#domain/status/rules-version';
import { SECOND_MS, type Instant } from '#domain/time';
import { appendDecision, endAfter } from '#engine/write/append-facts';
import { waitForIndex } from '#read-models/audit/event-index';
import { feedCursorAfter, readChanges } from '#read-models/statuses/changes-feed';
import { deleteTrimmed } from './delete-trimmed.js';
import { findCut } from './find-cut.js';
import { hasFirstRelease } from './first-release.js';
import { RETENTION_ORIGIN, type TrimContext } from './steps.js';
import { writeBaselines } from './write-baselines.js';

const PROJECTOR_WAIT_MS = 5 * SECOND_MS;

/** `WAITING` is for the projector or the webhooks, and `HELD` for a rebuild, a verification, an export or an upgrade. */
export type TrimOutcome = 'IDLE' | 'TRIMMED' | 'WAITING' | 'HELD';

/** Ends the trim that the log says is under way. If there is none, it makes one of what is older than `cutoff`. */
export async function trimOnce(context: TrimContext, cutoff: Instant | null): Promise<TrimOutcome> {
  const { database, engine } = context;
  const { clock, log } = engine;
  for (;;) {
    const last = (await log.readLast(RETENTION_STREAM)) as RecordedEvent<TrimFact> | null;
    // A projector that has lost its lease conflicts here with its successor.
    const record = (fact: TrimFact): Promise<unknown> =>
      appendDecision(
        log,
        endAfter(RETENTION_STREAM, last, clock),
        { facts: [fact], result: null },
        RETENTION_ORIGIN,
      );

    if (!last || last.type === 'HistoryTrimmed') {
      const cut = cutoff === null ? null : await findCut(database, cutoff, clock.now());
      if (!cut) return 'IDLE';
      const previous = last?.data ?? null;
      const data = {
        ...cut,
        number: (previous?.number ?? 0) + 1,
        before: Math.max(cut.before, previous?.before ?? 0),
        previous,
      };
      await record({ type: 'TrimStarted', data });
    } else if (!(await isProjected(context, last.position))) {
      return 'WAITING';
    } else if (last.type === 'TrimStarted') {
      await record({ type: 'BaselinesWritten', data: await writeBaselines(context, last) });
    } else {
      if (await holdsUnplannedChanges(database, last.data.through)) return 'WAITING';
      if (await hasFirstRelease(database)) return 'HELD';
      if (!(await deleteTrimmed(context, last))) return 'HELD';
      await record({ type: 'HistoryTrimmed', data: last.data });
      return 'TRIMMED';
    }
  }
}

async function isProjected({ database, engine }: TrimContext, position: Position): Promise<boolean> {
  const ages = await engine.readAgesThrough(position, PROJECTOR_WAIT_MS, '');
  const current = (ages.position ?? '') >= position && ages.rulesVersion === RULES_VERSION;
  return current && waitForIndex(database, position, PROJECTOR_WAIT_MS);
}

async function holdsUnplannedChanges(sql: Sql, through: Position | null): Promise<boolean> {
  const [cursor] = await sql.query<{ position: Position | null }>(
    'SELECT position FROM webhook_cursor WHERE EXISTS (SELECT FROM webhooks)',
  );
  if (cursor?.position == null) return false;
  return (await readChanges(sql, feedCursorAfter(cursor.position), { limit: 1, through })).length > 0;
}
