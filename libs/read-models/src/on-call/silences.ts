import { unnestRows } from '#database/bulk';
import type { Sql } from '#database/database';
import { allOf, Parameters } from '#database/parameters';
import type { StaleReason } from '#domain/cluster/facts';
import { freshnessOf } from '#domain/freshness/freshness';
import { INCIDENT_ID_PREFIX } from '#domain/incidents/open-incidents';
import type { Instant } from '#domain/time';
import { holds } from '#events/packs/packed-table';
import { keptFrom } from '../statuses/baselines.js';
import { HISTORY } from '../statuses/packed-history.js';
import type { Selection } from '../statuses/status-filter.js';
import { ofSubject, type PeriodFilter } from './subject.js';

/** A stretch in which one cluster's evidence was stale, for a cause other than the projector. */
export interface Silence {
  id: string;
  cluster: string;
  from: Instant;
  to: Instant | null;
  reason: StaleReason;
}

export function parseSilenceId(id: string): { cluster: string; from: Instant } | null {
  const [, cluster, from] = /^inc_([a-z0-9-]+)_(\d{1,15})$/.exec(id) ?? [];
  return cluster ? { cluster, from: Number(from) } : null;
}

/** Whether `d` has a status whose time meets `test`. Only a pack with times on both sides of it is opened. */
const hasStatus = (test: string): string => `(
  EXISTS (SELECT FROM ${HISTORY.table} WHERE deployment_id = d.id AND at ${test})
  OR EXISTS (SELECT FROM ${HISTORY.packs} WHERE ${holds('d.id')} AND CASE WHEN (first_at ${test}) = (last_at ${test})
    THEN first_at ${test} ELSE EXISTS (SELECT FROM unnest(rows) WHERE deployment_id = d.id AND at ${test}) END))`;

/** Whether `d` was on the lists at some time of a silence. */
export const listedDuring = (from: string, to: string): string =>
  `${hasStatus(`<= ${to}`)} AND (NOT d.removed OR ${hasStatus(`>= ${from}`)})`;

/** Newest first, and only those that touched a deployment of the subject. `before` is a start and an id. */
export function readSilences(
  sql: Sql,
  filter: PeriodFilter & { open?: boolean | null },
  { scopes, ages }: Omit<Selection, 'filter'>,
  { before, limit }: { before: [Instant, string] | null; limit: number },
): Promise<Silence[]> {
  const parameters = new Parameters();
  const open = [...ages.clusters.values()].flatMap(({ name, agent }) => {
    const staleness = agent && freshnessOf(ages, name).clusterStaleness;
    return staleness ? [{ cluster: name, from_at: staleness.since, reason: staleness.reason }] : [];
  });
  const conditions = allOf([
    filter.from != null && `coalesce(s.to_at >= ${parameters.add(filter.from, 'bigint')}, true)`,
    filter.to != null && `s.from_at <= ${parameters.add(filter.to, 'bigint')}`,
    filter.cluster != null && `s.cluster = ${parameters.add(filter.cluster, 'text')}`,
    filter.open != null && `s.to_at IS ${filter.open ? '' : 'NOT'} NULL`,
    before &&
      `(s.from_at, s.id) < (${parameters.add(before[0], 'bigint')}, ${parameters.add(before[1], 'text')})`,
  ]);
  const end = `coalesce(s.to_at, ${parameters.add(ages.now, 'bigint')})`;
  // A silence whose cause was named late is several gaps with one start. One that began and ended with a stall was Candor's own.
  return sql.query<Silence>(
    `SELECT id, cluster, from_at AS "from", to_at AS "to", reason FROM (
       SELECT DISTINCT ON (from_at, cluster) concat('${INCIDENT_ID_PREFIX}', cluster, '_', from_at) COLLATE "C" AS id, * FROM (
         SELECT cluster, from_at, to_at, reason FROM read_models.gaps WHERE from_at > 0 AND to_at >= ${keptFrom('cluster')} AND ${String(!filter.open)}
         UNION ALL SELECT cluster, from_at, NULL, reason FROM ${unnestRows({ cluster: 'text', from_at: 'bigint', reason: 'text' }, open, parameters)}
       ) gaps WHERE reason <> 'PROJECTOR_STALLED' ORDER BY from_at, cluster, to_at DESC
     ) s
     WHERE ${conditions} AND NOT EXISTS (
       SELECT FROM read_models.gaps stall
       WHERE stall.reason = 'PROJECTOR_STALLED' AND stall.cluster IN ('', s.cluster) AND stall.from_at <= s.from_at
         AND stall.to_at > s.from_at AND stall.to_at + ${parameters.add(ages.staleAfterMs, 'bigint')} >= ${end}
     ) AND EXISTS (
       SELECT FROM read_models.deployments d
       WHERE d.id > s.cluster || '/' AND d.id < s.cluster || '0' AND ${ofSubject(filter, scopes, parameters)}
         AND ${listedDuring('s.from_at', end)}
     )
     ORDER BY from_at DESC, id DESC LIMIT ${parameters.add(limit, 'integer')}`,
    parameters.values,
  );
}
