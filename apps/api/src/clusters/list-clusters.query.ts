import { type IQueryHandler, Query, QueryHandler } from '@nestjs/cqrs';
import { Database } from '#database/database';
import { coversCluster, namesCluster, type Scopes, touchesCluster } from '#domain/access/principal';
import { freshnessOf, type SourceAges } from '#domain/freshness/freshness';
import { tally } from '#read-models/statuses/tallies';
import type { Cluster } from '../graphql/schema.generated.js';
import { AgesReader } from '../statuses/ages-reader.js';

export class ListClusters extends Query<Cluster[]> {
  constructor(
    readonly scopes: Scopes,
    readonly atLeast?: string | null,
  ) {
    super();
  }
}

@QueryHandler(ListClusters)
export class ListClustersHandler implements IQueryHandler<ListClusters> {
  constructor(
    private readonly database: Database,
    private readonly agesReader: AgesReader,
  ) {}

  async execute({ scopes, atLeast }: ListClusters): Promise<Cluster[]> {
    const ages = await this.agesReader.read({ scopes, atLeast });
    const wildcard = scopes.some((scope) => scope.includes('*/'));
    const own = wildcard ? await tally(this.database, { filter: {}, scopes, ages }, 'cluster') : [];
    const inUse = new Set(own.map(({ group }) => group));
    return [...ages.clusters.keys()]
      .filter((name) => namesCluster(scopes, name) || inUse.has(name))
      .flatMap((name) => describeCluster(ages, name, scopes) ?? []);
  }
}

/** Null for a cluster that is unknown or retired. The scopes must name it, or hold a deployment of it. */
export function describeCluster(ages: SourceAges, name: string, scopes: Scopes): Cluster | null {
  const projected = ages.clusters.get(name);
  if (!projected?.agent) return null;
  const { clusterStaleness, observedAt } = freshnessOf(ages, name);
  const neverObserved = projected.confirmedAt === null && projected.clockSetBackAt === null;
  const { clusterUid, ...agent } = projected.agent;
  const coverage = projected.snapshot?.coverage;
  const unreadable = (coverage?.unlisted ?? []).filter(
    ({ namespace }) => namespace === null || touchesCluster(scopes, name, namespace),
  );
  return {
    ...agent,
    name,
    freshness: neverObserved ? 'NEVER_OBSERVED' : clusterStaleness ? 'STALE' : 'FRESH',
    reason: clusterStaleness?.reason,
    confirmedAt: observedAt,
    unreadableKinds: [...new Set(unreadable.map(({ kind }) => kind))].sort(),
    // The detail names namespaces, which may be other tenants'.
    operator: coversCluster(scopes, name)
      ? {
          uid: clusterUid,
          epoch: projected.epoch,
          namespaces: coverage?.namespaces,
          unreadable,
          rawText: projected.contactLost,
        }
      : null,
  };
}
