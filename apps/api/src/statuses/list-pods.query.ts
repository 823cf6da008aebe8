import { type IQueryHandler, Query, QueryHandler } from '@nestjs/cqrs';
import { countPods, pagePods, type PodCursor, type StoredPod } from '#database/read-models/pods';
import type { Scopes } from '#domain/access/principal';
import { splitDeploymentId } from '#domain/identifiers';
import { viewPod } from '#domain/runtime/pod-view';
import { type Horizon, vantageOf } from '#domain/status/freshness';
import { presentPod } from '#domain/status/present';
import { Host } from '#host/host';
import { type Connection, connection, decodeCursor, pageSize } from '../graphql/paging.js';
import type { PodStatus, QueryPodStatusesArgs } from '../graphql/schema.generated.js';
import { Horizons } from './horizons.js';

export class ListPods extends Query<Connection<PodStatus>> {
  constructor(
    readonly args: QueryPodStatusesArgs,
    readonly scopes: Scopes,
  ) {
    super();
  }
}

@QueryHandler(ListPods)
export class ListPodsHandler implements IQueryHandler<ListPods> {
  constructor(
    private readonly host: Host,
    private readonly horizons: Horizons,
  ) {}

  async execute({ args, scopes }: ListPods): Promise<Connection<PodStatus>> {
    const size = pageSize(args.first);
    const after: PodCursor = args.after
      ? decodeCursor(args.after, ['string', 'string', 'string'])
      : ['', '', ''];
    const horizon = await this.horizons.read({ atLeast: args.atLeast });
    const selection = { filter: args.filter ?? {}, scopes, horizon };
    const pods = await pagePods(this.host.database, selection, after, size + 1);
    return connection(
      pods.map((pod) => podStatus(pod, horizon)),
      size,
      (pod) => [pod.deploymentId, pod.name, pod.id],
      () => countPods(this.host.database, selection),
    );
  }
}

function podStatus({ deploymentId, tracked, revision, stale }: StoredPod, horizon: Horizon): PodStatus {
  const { uid, operator, ...pod } = presentPod(viewPod(tracked), stale);
  return {
    ...pod,
    id: uid,
    deploymentId,
    revision,
    observedAt: vantageOf(horizon, splitDeploymentId(deploymentId).cluster).observedAt,
    operator: { ...operator, provenance: [tracked.eventId] },
  };
}
