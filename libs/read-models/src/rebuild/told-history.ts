import { unnestRows } from '#database/bulk';
import type { Sql } from '#database/database';
import { Parameters } from '#database/parameters';
import { isTransition } from '#domain/freshness/transition';
import { RULES_VERSION } from '#domain/status/rules-version';
import type { Status } from '#domain/status/status';
import type { Cause, Row } from '#engine/fold/rows';
import { holdsAfter } from '#events/packs/packed-table';
import { selectAll } from '#events/packs/select-packed';
import { HISTORY, WHOLE_HISTORY } from '../statuses/packed-history.js';
import { LIVE_SCHEMA, shapeOf } from '../statuses/schema.js';

export const PAGE_DEPLOYMENTS = 500;
const COLUMNS = HISTORY.columns.join(', ');
const NEWEST_FIRST = 'ORDER BY at DESC, version DESC, step DESC LIMIT 1';

/** What the live read models have told users, in the shape of the tables that keep it. */
export const LIVE_TELLING = {
  told_history: WHOLE_HISTORY,
  told_through: `SELECT id AS deployment_id, version, projected_through AS until_at
    FROM ${LIVE_SCHEMA}.deployment_states, ${LIVE_SCHEMA}.checkpoint`,
};

/** Puts the live history on record, before other rules replace it. */
export async function keepLiveHistory(sql: Sql): Promise<void> {
  await sql.query(`
    INSERT INTO told_history (${COLUMNS}) ${LIVE_TELLING.told_history} ON CONFLICT DO NOTHING;
    INSERT INTO told_through ${LIVE_TELLING.told_through} ON CONFLICT DO NOTHING`);
}

export async function hasToldHistory(sql: Sql): Promise<boolean> {
  return (await sql.query('SELECT FROM told_through LIMIT 1')).length > 0;
}

/** Where one deployment's history passes from what was told to what the present rules say. */
interface Seam {
  id: string;
  version: number;
  at: number;
  step: number;
  told: string;
  folded: string | null;
}

function findSeams(sql: Sql, schema: string, after: string, only: string[] | null): Promise<Seam[]> {
  return sql.query<Seam>(
    `SELECT DISTINCT ON (s.id) s.id, t.version, told.step + 1 AS step, told.status AS told,
       greatest(told.at, least(t.until_at, (
         SELECT min(at) FROM ${schema}.status_history WHERE deployment_id = s.id AND version > t.version))) AS at,
       (SELECT status FROM ${schema}.status_history
        WHERE deployment_id = s.id AND version <= t.version ORDER BY version DESC, step DESC LIMIT 1) AS folded
     FROM told_through t
     JOIN ${schema}.deployment_states s ON s.id = t.deployment_id AND s.version >= t.version,
     LATERAL (SELECT * FROM told_history WHERE deployment_id = s.id AND version <= t.version ${NEWEST_FIRST}) told
     WHERE s.id > $1 AND t.deployment_id > $1 AND ($2::text[] IS NULL OR t.deployment_id = ANY($2))
     ORDER BY s.id, t.version DESC, t.until_at DESC LIMIT ${PAGE_DEPLOYMENTS}`,
    [after, only],
  );
}

/** Where the new rules judge the same evidence otherwise, history shows the change when the rules changed. */
function bridge({ id, version, at, step, told, folded }: Seam): Row<'status_history'>[] {
  if (folded === null || folded === told) return [];
  const [before, after] = [JSON.parse(told) as Status, JSON.parse(folded) as Status];
  const transition = isTransition(before, after);
  const actor = { kind: 'SYSTEM', name: `rules version ${RULES_VERSION}` } as const;
  const cause: Cause = { actor, eventIds: after.operator.provenance };
  return [
    {
      deployment_id: id,
      at,
      version,
      step,
      // With no position, no subscription or webhook sends it.
      position: '',
      rules_version: RULES_VERSION,
      revision: after.desiredRevision,
      phase: after.phase,
      health: after.health,
      previous_phase: before.removed ? null : before.phase,
      previous_health: before.removed ? null : before.health,
      transition,
      cause: transition ? JSON.stringify(cause) : null,
      status: folded,
    },
  ];
}

/** In a freshly folded schema, replaces the history of the time under earlier rules with what was told then. */
export async function restoreToldHistory(sql: Sql, schema: string): Promise<void> {
  for (let after = ''; ;) {
    const seams = await findSeams(sql, schema, after, null);
    const last = seams.at(-1);
    if (!last) return;
    await restoreSeams(sql, schema, seams);
    after = last.id;
  }
}

/** `from` has the version below which a deployment is restored already. Gives those whose verdict the rules change. */
async function restoreSeams(
  sql: Sql,
  schema: string,
  seams: Seam[],
  from = new Map<string, number>(),
): Promise<string[]> {
  const history = `${schema}.status_history`;
  const seamed = `unnest($1::text[], $2::integer[], $3::integer[]) AS seam (id, first, last)
    WHERE deployment_id = seam.id AND version BETWEEN seam.first AND seam.last`;
  const bounds = [
    seams.map(({ id }) => id),
    seams.map(({ id }) => from.get(id) ?? 0),
    seams.map(({ version }) => version),
  ];
  await sql.query(`DELETE FROM ${history} USING ${seamed}`, bounds);
  await sql.query(
    `INSERT INTO ${history} (${COLUMNS}) SELECT ${COLUMNS} FROM told_history, ${seamed}`,
    bounds,
  );
  const bridges = seams.flatMap(bridge);
  if (bridges.length > 0) {
    const parameters = new Parameters();
    const rows = unnestRows(shapeOf('status_history').columns, bridges, parameters);
    await sql.query(`INSERT INTO ${history} (${COLUMNS}) SELECT * FROM ${rows}`, parameters.values);
  }
  return bridges.filter(({ transition }) => transition).map(({ deployment_id }) => deployment_id);
}

/** Keeps and restores the live history of one page of deployments, as far as both schemas have folded them. */
export async function carryPage(sql: Sql, schema: string, from: Map<string, number>): Promise<string[]> {
  const told = selectAll(HISTORY, {
    columns: COLUMNS,
    where: 'deployment_id = page.id AND version BETWEEN first AND last',
    packs: holdsAfter('page.id', 'first - 1'),
  });
  await sql.query(
    `WITH page AS (
       SELECT id, first, least(live.version, next.version) AS last FROM unnest($1::text[], $2::integer[]) AS page (id, first)
       JOIN ${LIVE_SCHEMA}.deployment_states live USING (id) JOIN ${schema}.deployment_states next USING (id)
     ), through AS (
       INSERT INTO told_through SELECT id, last, projected_through FROM page, ${LIVE_SCHEMA}.checkpoint ON CONFLICT DO NOTHING
     )
     INSERT INTO told_history (${COLUMNS}) SELECT ${COLUMNS} FROM page, LATERAL (${told} OFFSET 0) told ON CONFLICT DO NOTHING`,
    [[...from.keys()], [...from.values()]],
  );
  return restoreSeams(sql, schema, await findSeams(sql, schema, '', [...from.keys()]), from);
}
