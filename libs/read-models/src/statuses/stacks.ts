import type { Sql } from '#database/database';
import { HEALTHS, PHASES } from '#domain/catalogue/vocabulary';
import { SelectionSql, type Selection } from './status-filter.js';

/** Groups are listed by health, then by their worst phase, and then by name. */
export type Rank = [badness: number, name: string];

export const badnessOf = (health: number, phase: number): number => health * PHASES.length + phase;

const WORST_WELL_PHASE = PHASES.indexOf('RUNNING');
const WELL = badnessOf(HEALTHS.indexOf('HEALTHY'), WORST_WELL_PHASE);

/** Worst first. Only the deployments that are not well can raise a stack, so the rest are never read. Needs a snapshot. */
export async function pageStacks(
  sql: Sql,
  selection: Selection,
  after: Rank | null,
  limit: number,
): Promise<Rank[]> {
  const unwell = !after || after[0] < WELL ? await pageUnwell(sql, selection, after ?? [-1, ''], limit) : [];
  if (unwell.length === limit) return unwell;
  const well = await pageWell(
    sql,
    selection,
    after && after[0] >= WELL ? after[1] : null,
    limit - unwell.length,
  );
  return [...unwell, ...well.map((name): Rank => [WELL, name])];
}

async function pageUnwell(sql: Sql, selection: Selection, after: Rank, limit: number): Promise<Rank[]> {
  const query = new SelectionSql(selection);
  const { parameters } = query;
  const indexIn = (values: readonly string[], value: string): string =>
    `array_position(${parameters.add(values, 'text[]')}, ${value}) - 1`;
  const [where, isRun] = [query.where(), query.isRun()];
  // The SQL form of `withRunsBesideApps`.
  const health = `CASE WHEN ${isRun} AND ${query.health()} = 'FAILING' AND EXISTS (
      SELECT FROM read_models.deployments WHERE stack = d.stack AND ${where} AND NOT ${isRun} AND pods_ready > 0
        AND NOT ${query.clusterIsStale()} OFFSET 0
    ) THEN 'DEGRADED' ELSE ${query.health()} END`;
  const rows = await sql.query<{ badness: number; stack: string }>(
    `SELECT * FROM (
       SELECT min(${indexIn(HEALTHS, health)}) * ${PHASES.length} + least(min(${indexIn(PHASES, query.phase())}), ${WORST_WELL_PHASE}) AS badness, stack
       FROM read_models.deployments d WHERE ${where} AND (${query.mayBeUnwell()}) GROUP BY stack
     ) ranked WHERE badness < ${WELL} AND (badness, stack) > (${parameters.add(after[0], 'numeric')}, ${parameters.add(after[1], 'text')})
     ORDER BY 1, 2 LIMIT ${parameters.add(limit, 'integer')}`,
    parameters.values,
  );
  return rows.map(({ badness, stack }) => [badness, stack]);
}

async function pageWell(
  sql: Sql,
  selection: Selection,
  after: string | null,
  limit: number,
): Promise<string[]> {
  const query = new SelectionSql(selection);
  const { parameters } = query;
  const rows = await sql.query<{ stack: string }>(
    `SELECT stack FROM (
       SELECT DISTINCT stack FROM ${query.members()} m WHERE ${after === null ? 'true' : `stack > ${parameters.add(after, 'text')}`} ORDER BY stack
     ) s WHERE NOT EXISTS (
       SELECT FROM read_models.deployments WHERE stack = s.stack AND ${query.where()} AND ${query.isUnwell()} OFFSET 0
     ) ORDER BY stack LIMIT ${parameters.add(limit, 'integer')}`,
    parameters.values,
  );
  return rows.map(({ stack }) => stack);
}

export async function countStacks(sql: Sql, selection: Selection): Promise<number> {
  const query = new SelectionSql(selection);
  const [row] = await sql.query<{ count: number }>(
    `SELECT count(*) FROM (SELECT DISTINCT stack FROM ${query.members()} m) s`,
    query.parameters.values,
  );
  return row?.count ?? 0;
}
