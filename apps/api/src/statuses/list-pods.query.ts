import { type IQueryHandler, Query, QueryHandler } from '@nestjs/cqrs';
import { Database } from '#database/database';
import type { Scopes } from '#domain/access/principal';
import { freshnessOf, type SourceAges } from '#domain/freshness/freshness';
import { presentPod } from '#domain/freshness/present';
import { splitDeploymentId } from '#domain/identifiers';
import { viewPod } from '#domain/runtime/pod-view';
import { countPods, pagePods, type PodCursor, type StoredPod } from '#read-models/statuses/pods';
import { type Connection, connection, decodeCursor, pageSize } from '../graphql/paging.js';
import type { PodStatus, QueryPodStatusesArgs } from '../graphql/schema.generated.js';
import { AgesReader } from './ages-reader.js';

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
    private readonly database: Database,
    private readonly agesReader: AgesReader,
  ) {}

  async execute({ args, scopes }: ListPods): Promise<Connection<PodStatus>> {
    const size = pageSize(args.first);
    const after: PodCursor = args.after
      ? decodeCursor(args.after, ['string', 'string', 'string'])
      : ['', '', ''];
    const ages = await this.agesReader.read({ scopes, atLeast: args.atLeast });
    const selection = { filter: args.filter ?? {}, scopes, ages };
    const pods = await pagePods(this.database, selection, after, size + 1);
    return connection(
      pods.map((pod) => podStatus(pod, ages)),
      size,
      (pod) => [pod.deploymentId, pod.name, pod.id],
      () => countPods(this.database, selection),
    );
  }
}

function podStatus({ deploymentId, tracked, revision, stale }: StoredPod, ages: SourceAges): PodStatus {
  const { uid, operator, ...pod } = presentPod(viewPod(tracked), stale);
  return {
    ...pod,
    id: uid,
    deploymentId,
    revision,
    observedAt: freshnessOf(ages, splitDeploymentId(deploymentId).cluster).observedAt,
    operator: { ...operator, provenance: [tracked.eventId] },
  };
}
