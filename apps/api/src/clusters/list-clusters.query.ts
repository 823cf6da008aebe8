import { type IQueryHandler, Query, QueryHandler } from '@nestjs/cqrs';
import { tally } from '#database/read-models/tallies';
import { coversCluster, namesCluster, type Scopes, touchesCluster } from '#domain/access/principal';
import { type Horizon, vantageOf } from '#domain/status/freshness';
import { Host } from '#host/host';
import type { Cluster } from '../graphql/schema.generated.js';
import { Horizons } from '../statuses/horizons.js';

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
    private readonly host: Host,
    private readonly horizons: Horizons,
  ) {}

  async execute({ scopes, atLeast }: ListClusters): Promise<Cluster[]> {
    const horizon = await this.horizons.read({ atLeast });
    const wildcard = scopes.some((scope) => scope.startsWith('*/'));
    const own = wildcard ? await tally(this.host.database, { filter: {}, scopes, horizon }, 'cluster') : [];
    const inUse = new Set(own.map(({ group }) => group));
    return [...horizon.clusters.keys()]
      .filter((name) => namesCluster(scopes, name) || inUse.has(name))
      .flatMap((name) => describeCluster(horizon, name, scopes) ?? []);
  }
}

/** Null for a cluster that is unknown or retired. The scopes must name it, or hold a deployment of it. */
export function describeCluster(horizon: Horizon, name: string, scopes: Scopes): Cluster | null {
  const standing = horizon.clusters.get(name);
  if (!standing?.agent) return null;
  const { clusterSilence, observedAt } = vantageOf(horizon, name);
  const neverObserved = standing.confirmedAt === null && standing.clockSetBackAt === null;
  const { clusterUid, ...agent } = standing.agent;
  const coverage = standing.snapshot?.coverage;
  const unreadable = (coverage?.unlisted ?? []).filter(
    ({ namespace }) => namespace === null || touchesNamespace(scopes, name, namespace),
  );
  return {
    ...agent,
    name,
    freshness: neverObserved ? 'NEVER_OBSERVED' : clusterSilence ? 'STALE' : 'FRESH',
    reason: clusterSilence?.reason,
    confirmedAt: observedAt,
    unreadableKinds: [...new Set(unreadable.map(({ kind }) => kind))].sort(),
    // The detail names namespaces, which may be other tenants'.
    operator: coversCluster(scopes, name)
      ? {
          uid: clusterUid,
          epoch: standing.epoch,
          namespaces: coverage?.namespaces,
          unreadable,
          rawText: standing.contactLost,
        }
      : null,
  };
}

function touchesNamespace(scopes: Scopes, cluster: string, namespace: string): boolean {
  const inNamespace = scopes.filter((scope) => ['*', namespace].includes(scope.split('/')[1] ?? '*'));
  return scopes.length === 0 || (inNamespace.length > 0 && touchesCluster(inNamespace, cluster));
}
