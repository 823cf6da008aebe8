import type { Sql } from '#database/database';
import type { Gap } from '#domain/cluster/projected-cluster';
import type { Actor } from '#domain/events/envelope';
import type { SourceAges } from '#domain/freshness/freshness';
import { gapEdges, openGaps, pastFreshness } from '#domain/freshness/past';
import { present, type PresentedStatus } from '#domain/freshness/present';
import { isTransition } from '#domain/freshness/transition';
import { splitDeploymentId } from '#domain/identifiers';
import type { Status } from '#domain/status/status';
import type { Instant } from '#domain/time';
import type { Cause, Row } from '#engine/fold/rows';
import { countIn, holds } from '#events/packs/packed-table';
import { selectPageByTime } from '#events/packs/select-packed';
import { keptFrom } from './baselines.js';
import { HISTORY } from './packed-history.js';
import { parseStatus } from './statuses.js';

/** An entry for the edge of a gap has version 0, and so comes before any event of that instant. */
export type HistoryKey = [at: Instant, version: number, step: number];

export interface HistoryEntry extends Cause {
  key: HistoryKey;
  status: PresentedStatus;
}

export interface HistoryPage {
  after: HistoryKey | null;
  newestFirst: boolean;
  limit: number;
}

const CLOCK: Actor = { kind: 'SYSTEM', name: 'clock' };
const EDGES_PER_QUERY = 200;

const KEY = ['at', 'version', 'step'];

/** The last row of the deployment `$1` up to an instant. */
const lastAt = (instant: string, history = HISTORY): string =>
  selectPageByTime(history, {
    columns: 'at, version, step, status',
    where: `deployment_id = $1 AND at <= ${instant}`,
    packs: `${holds('$1')} AND first_at <= ${instant}`,
    order: KEY,
    descending: true,
    limit: 1,
  });

const edgeKey = (edge: Instant): HistoryKey => [edge, 0, 0];

/** What a read of one deployment gave at `at`. */
export async function statusAt(
  sql: Sql,
  ages: SourceAges,
  id: string,
  at: Instant,
): Promise<PresentedStatus | null> {
  const [row] = await sql.query<{ status: string }>(lastAt('$2'), [id, at]);
  return row ? present(parseStatus(row), pastFreshness(await gapsOf(sql, ages, id, at), at)) : null;
}

/**
 * A deployment's transitions, with those that gaps brought merged in. A gap is stored once for its cluster, so
 * that a silence costs nothing per deployment.
 */
export async function readHistory(
  sql: Sql,
  ages: SourceAges,
  id: string,
  { after, newestFirst, limit }: HistoryPage,
): Promise<{ entries: HistoryEntry[]; count: () => Promise<number> }> {
  const [beyond, packBeyond] = after
    ? [
        `(at, version, step) ${newestFirst ? '<' : '>'} ($3::bigint, $4::bigint, $5::bigint)`,
        newestFirst ? 'first_at <= $3' : 'last_at >= $3',
      ]
    : ['true', 'true'];
  const rows = await sql.query<Row<'status_history'>>(
    selectPageByTime(HISTORY, {
      columns: 'at, version, step, cause, status',
      where: `deployment_id = $1 AND transition AND ${beyond}`,
      packs: `${holds('$1')} AND ${countIn('$1')} > 0 AND ${packBeyond}`,
      order: KEY,
      descending: newestFirst,
      limit: '$2',
    }),
    [id, limit, ...(after ?? [])],
  );
  const gaps = await gapsOf(sql, ages, id, null);
  const stored = rows.map((row): HistoryEntry => ({
    ...(JSON.parse(row.cause ?? '{}') as Cause),
    key: [row.at, row.version, row.step],
    status: present(parseStatus(row), pastFreshness(gaps, row.at)),
  }));
  const order = (a: HistoryKey, b: HistoryKey): number =>
    (a[0] - b[0] || a[1] - b[1] || a[2] - b[2]) * (newestFirst ? -1 : 1);
  const lastOnPage = stored[limit - 1]?.key;
  const edges = gapEdges(gaps);
  const onPage = (newestFirst ? edges.toReversed() : edges).filter((edge) => {
    const key = edgeKey(edge);
    return (!after || order(key, after) > 0) && (!lastOnPage || order(key, lastOnPage) < 0);
  });
  const entries = [...stored, ...(await gapEntries(sql, id, gaps, onPage, limit))];
  return {
    entries: entries.sort((a, b) => order(a.key, b.key)).slice(0, limit),
    count: async () => (await gapEntries(sql, id, gaps, edges)).length + (await countTransitions(sql, id)),
  };
}

async function countTransitions(sql: Sql, id: string): Promise<number> {
  const [row] = await sql.query<{ count: number }>(
    `SELECT count(*) + (SELECT coalesce(sum(${countIn('$1')}), 0) FROM ${HISTORY.packs} WHERE ${holds('$1')}) AS count
     FROM ${HISTORY.table} WHERE deployment_id = $1 AND transition`,
    [id],
  );
  return row?.count ?? 0;
}

async function gapsOf(sql: Sql, ages: SourceAges, id: string, covering: Instant | null): Promise<Gap[]> {
  const { cluster } = splitDeploymentId(id);
  const recorded = await sql.query<Gap>(
    `SELECT nullif(cluster, '') AS cluster, from_at AS "from", to_at AS "to", reason, event_id AS "eventId"
     FROM read_models.gaps WHERE cluster IN ($1, '') AND to_at >= ${keptFrom('$1')} AND ($2::bigint IS NULL OR (from_at <= $2 AND $2 < to_at))
     ORDER BY from_at, event_id`,
    [cluster, covering],
  );
  return [...recorded, ...openGaps(ages, cluster)];
}

/** Stops once it has `enough`, as an unsteady cluster gathers thousands of gaps. */
async function gapEntries(
  sql: Sql,
  id: string,
  gaps: Gap[],
  edges: Instant[],
  enough = Infinity,
): Promise<HistoryEntry[]> {
  const entries: HistoryEntry[] = [];
  for (let start = 0; start < edges.length && entries.length < enough; start += EDGES_PER_QUERY) {
    const some = edges.slice(start, start + EDGES_PER_QUERY);
    const [first, last] = [Math.min(...some), Math.max(...some)];
    const near = gaps.filter(({ from, to }) => from <= last && to >= first);
    const rows = await sql.query<{ edge: Instant; status: string }>(
      `WITH near AS MATERIALIZED (
         SELECT * FROM ${HISTORY.packs} WHERE ${holds('$1')} AND first_at < $4
           AND last_at >= coalesce((SELECT at FROM (${lastAt('$3::bigint - 1')}) earliest), 0))
       SELECT edge, h.status FROM unnest($2::bigint[]) AS edge, LATERAL (${lastAt('edge - 1', { ...HISTORY, packs: 'near' })}) h`,
      [id, some, first, last],
    );
    entries.push(...rows.flatMap((row) => entryAtEdge(parseStatus(row), row.edge, near)));
  }
  return entries;
}

function entryAtEdge(stored: Status, edge: Instant, gaps: Gap[]): HistoryEntry[] {
  const status = present(stored, pastFreshness(gaps, edge));
  if (!isTransition(present(stored, pastFreshness(gaps, edge - 1)), status)) return [];
  const eventIds = gaps.flatMap(({ from, to, eventId }) =>
    eventId && (from === edge || to === edge) ? [eventId] : [],
  );
  return [{ key: edgeKey(edge), status, actor: CLOCK, eventIds: [...new Set(eventIds)] }];
}
