import { type ClusterStanding, emptyStanding } from '#domain/cluster/standing';
import type { Position } from '#domain/events/envelope';
import type { Horizon } from '#domain/status/freshness';
import type { Sql } from '../database.js';
import { LIVE_SCHEMA, type Row } from './rows.js';

export interface ProjectedHorizon extends Horizon {
  position: Position | null;
  rulesVersion: number | null;
}

type ClusterRow = Row<'clusters'>;

export function standingRow({ confirmedAt, ...standing }: ClusterStanding): ClusterRow {
  return { name: standing.name, confirmed_at: confirmedAt, standing: JSON.stringify(standing) };
}

function parseStanding(row: ClusterRow): [string, ClusterStanding] {
  // Until they are rebuilt after an upgrade, rows lack the fields that are new.
  const stored = JSON.parse(row.standing) as Partial<ClusterStanding>;
  return [row.name, { ...emptyStanding(row.name), ...stored, confirmedAt: row.confirmed_at }];
}

export async function readStandings(sql: Sql, schema = LIVE_SCHEMA): Promise<Map<string, ClusterStanding>> {
  return new Map((await sql.query<ClusterRow>(`SELECT * FROM ${schema}.clusters`)).map(parseStanding));
}

/** The stored part of a horizon. With `cluster`, it holds only that one. */
export async function readProjected(
  sql: Sql,
  cluster?: string | null,
): Promise<Omit<ProjectedHorizon, 'now' | 'staleAfterMs'>> {
  const rows = await sql.query<
    { position: Position | null; projected_through: number; rules_version: number | null } & (
      ClusterRow | { name: null }
    )
  >(
    `SELECT position, projected_through, rules_version, c.*
     FROM read_models.checkpoint LEFT JOIN read_models.clusters c ON $1::text IS NULL OR name = $1 ORDER BY name`,
    [cluster ?? null],
  );
  return {
    position: rows[0]?.position ?? null,
    rulesVersion: rows[0]?.rules_version ?? null,
    projectedThrough: rows[0]?.projected_through ?? 0,
    clusters: new Map(rows.flatMap((row) => (row.name === null ? [] : [parseStanding(row)]))),
  };
}
