import type { Sql } from '#database/database';
import { Parameters, withinScopes } from '#database/parameters';
import type { Scopes } from '#domain/access/principal';
import type { Position } from '#domain/events/envelope';
import { RETENTION_STREAM, type TrimStarted } from '#domain/events/trims';
import { CLOCK_TOLERANCE_MS, type Instant } from '#domain/time';
import { selectAll, selectPage, type Page } from '#events/packs/select-packed';
import { INDEX } from '#read-models/audit/packed-index';

// The audit index tells what is old. Each trim deletes its entries, so the index begins where the next trim does.

/** A trim folds its events in memory, so a long backlog takes several. */
const MAX_EVENTS = 200_000;
const MAX_STREAMS = 2000;

/** Those that follow the cut tell its time. The first alone may be of a wrong clock. */
const FOLLOWING_EVENTS = 1000;

const AFTER_ALL_POSITIONS = '~';

const ENTRIES = {
  columns: 'position, stream, version, deployment_id, cluster, recorded_at',
  order: ['position'],
};

type Cut = Pick<TrimStarted['data'], 'before' | 'through' | 'newest'>;

/** Where the next trim ends, at `cutoff` or earlier. Null if it would take nothing but the record of earlier trims. */
export async function findCut(sql: Sql, cutoff: Instant, now: Instant): Promise<Cut | null> {
  const first = selectPage(INDEX, { ...ENTRIES, where: 'true', packs: 'true', limit: MAX_EVENTS });
  const [bound] = await sql.query<{ position: Position | null }>(
    `WITH first AS (SELECT position, stream FROM (${first}) entries)
     SELECT least((SELECT position FROM first ORDER BY 1 OFFSET ${MAX_EVENTS - 1}),
       (SELECT min(position) FROM first GROUP BY stream ORDER BY 1 OFFSET ${MAX_STREAMS - 1} LIMIT 1)) AS position`,
  );
  const taken = selectAll(INDEX, { ...ENTRIES, where: 'position <= $1', packs: 'first_position <= $1' });
  const following = selectPage(INDEX, {
    ...ENTRIES,
    where: 'position > $1',
    packs: 'last_position > $1',
    limit: FOLLOWING_EVENTS,
  });
  const [cut] = await sql.query<Cut>(
    `SELECT $1::text AS through, max(recorded_at) FILTER (WHERE recorded_at < $2) AS newest,
       least($2, (SELECT min(recorded_at) FROM (${following}) following)) AS before
     FROM (${taken}) taken HAVING bool_or(stream <> $3)`,
    [await findLastOlder(sql, cutoff, now, bound?.position), cutoff, RETENTION_STREAM],
  );
  return cut ?? null;
}

/**
 * An event that a wrong clock dated in the future does not end the old ones, and goes only among them.
 * `+ 0` keeps the query on the order of positions, where it passes no event that stays.
 */
export async function findLastOlder(
  sql: Sql,
  cutoff: Instant,
  now: Instant,
  bound?: Position | null,
): Promise<Position | null> {
  const find = async (
    page: Pick<Page, 'where' | 'packs' | 'descending'>,
    values: unknown[],
  ): Promise<Position | undefined> =>
    (await sql.query<{ position: Position }>(selectPage(INDEX, { ...ENTRIES, ...page, limit: 1 }), values))[0]
      ?.position;
  const end = bound ?? AFTER_ALL_POSITIONS;
  const firstKept = await find(
    {
      where: 'position <= $1 AND recorded_at + 0 BETWEEN $2 AND $3',
      packs: 'first_position <= $1 AND last_at >= $2',
    },
    [end, cutoff, now + CLOCK_TOLERANCE_MS],
  );
  const lastOlder = await find(
    {
      where: 'position <= $1 AND recorded_at + 0 < $2',
      packs: 'first_position <= $1 AND first_at < $2',
      descending: true,
    },
    [firstKept ?? end, cutoff],
  );
  return lastOlder ?? null;
}

interface Older {
  events: number;
  deployments: number;
  removedDeployments: number;
}

export async function countOlder(sql: Sql, before: Instant, scopes: Scopes): Promise<Older> {
  const parameters = new Parameters();
  const cutoff = parameters.add(before, 'bigint');
  const older = selectAll(INDEX, {
    ...ENTRIES,
    where: `recorded_at < ${cutoff}`,
    packs: `first_at < ${cutoff}`,
  });
  const [counts] = await sql.query<Older>(
    `SELECT coalesce(sum(events), 0)::bigint AS events, count(deployment_id) FILTER (WHERE NOT whole) AS deployments,
       count(*) FILTER (WHERE whole) AS "removedDeployments"
     FROM (
       SELECT deployment_id, count(*) AS events, EXISTS (
         SELECT FROM read_models.deployments JOIN read_models.deployment_states s USING (id)
         WHERE id = deployment_id AND removed AND s.version = max(e.version)) AS whole
       FROM (${older}) e WHERE stream <> ${parameters.add(RETENTION_STREAM, 'text')}
         AND (${withinScopes(`coalesce(deployment_id, cluster || '/*')`, scopes, parameters) ?? 'true'})
       GROUP BY deployment_id
     ) older`,
    parameters.values,
  );
  return counts ?? { events: 0, deployments: 0, removedDeployments: 0 };
}
