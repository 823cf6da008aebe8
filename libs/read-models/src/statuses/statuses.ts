import type { Sql } from '#database/database';
import { PHASES, type Phase } from '#domain/catalogue/vocabulary';
import { freshnessOf, type SourceAges } from '#domain/freshness/freshness';
import { present, type PresentedStatus } from '#domain/freshness/present';
import { splitDeploymentId } from '#domain/identifiers';
import type { RollUp } from '#domain/status/roll-up';
import type { Status } from '#domain/status/status';
import { SelectionSql, type Selection } from './status-filter.js';

export function presentAt(ages: SourceAges, status: Status): PresentedStatus {
  return present(status, freshnessOf(ages, splitDeploymentId(status.id).cluster));
}

export const parseStatus = (row: { status: string }): Status => JSON.parse(row.status) as Status;

/** Also finds one that has left the lists. */
export async function findStatus(sql: Sql, id: string): Promise<Status | null> {
  const [row] = await sql.query<{ status: string }>(
    'SELECT status FROM read_models.deployments WHERE id = $1',
    [id],
  );
  return row ? parseStatus(row) : null;
}

export async function pageById(
  sql: Sql,
  selection: Selection,
  after: string,
  limit: number,
): Promise<Status[]> {
  const query = new SelectionSql(selection);
  const rows = await sql.query<{ status: string }>(
    `SELECT status FROM read_models.deployments WHERE ${query.where()} AND id > ${query.parameters.add(after, 'text')}
     ORDER BY id LIMIT ${query.parameters.add(limit, 'integer')}`,
    query.parameters.values,
  );
  return rows.map(parseStatus);
}

/** A place in the order of `pageWorstFirst`. */
export const rankOf = ({ needsAttention, phase }: { needsAttention: boolean; phase: Phase }): number =>
  (needsAttention ? 0 : PHASES.length) + PHASES.indexOf(phase);

/** Those that need attention come first. It goes phase by phase, so that each step can follow an index. */
export async function pageWorstFirst(
  sql: Sql,
  selection: Selection,
  { phaseCounts }: RollUp,
  after: { rank: number; id: string } | null,
  limit: number,
): Promise<Status[]> {
  const steps = [true, false].flatMap((needsAttention) =>
    phaseCounts
      .filter(({ count, needingAttention }) =>
        needsAttention ? needingAttention > 0 : count > needingAttention,
      )
      .map(({ phase }) => ({ phase, needsAttention })),
  );
  const page = new Map<string, Status>();
  for (const step of steps) {
    if (page.size >= limit) break;
    if (after && rankOf(step) < after.rank) continue;
    const ofStep = { ...selection, filter: { ...selection.filter, ...step, phase: [step.phase] } };
    for (const status of await pageById(
      sql,
      ofStep,
      after?.rank === rankOf(step) ? after.id : '',
      limit - page.size,
    )) {
      // A deployment that changed phase between two steps shows once, in its newer place.
      page.delete(status.id);
      page.set(status.id, status);
    }
  }
  return [...page.values()];
}

/** Those whose lease ran out in `[from, to)`. */
export async function leaseExpiredBetween(sql: Sql, from: number, to: number): Promise<Status[]> {
  const rows = await sql.query<{ status: string }>(
    'SELECT status FROM read_models.deployments WHERE valid_until >= $1 AND valid_until < $2 AND NOT removed',
    [from, to],
  );
  return rows.map(parseStatus);
}
