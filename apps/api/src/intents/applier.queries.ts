import { Query, QueryHandler, type IQueryHandler } from '@nestjs/cqrs';
import { readManifests } from '#database/operational/manifests';
import { listApplyTargets } from '#database/read-models/work-items';
import { applyTarget } from '#domain/deployment/queries';
import { badInput } from '#domain/errors';
import { parseDeploymentId } from '#domain/identifiers';
import { Host } from '#host/host';
import type { ApplyTarget, Manifests } from '../graphql/schema.generated.js';
import { readState } from './read-state.js';

export class GetManifests extends Query<Manifests | null> {
  constructor(
    readonly deploymentId: string,
    readonly revision: number,
  ) {
    super();
  }
}

@QueryHandler(GetManifests)
export class GetManifestsHandler implements IQueryHandler<GetManifests> {
  constructor(private readonly host: Host) {}

  async execute({ deploymentId, revision }: GetManifests): Promise<Manifests | null> {
    const found = await readState(this.host, deploymentId, ({ revisions }) => {
      const {
        manifestsHash = null,
        artifact = null,
        images = [],
        source = null,
      } = revisions.get(revision) ?? {};
      return { manifestsHash, artifact, images, source };
    });
    const { manifestsHash, ...content } = found;
    const manifests = manifestsHash && (await readManifests(this.host.database, deploymentId, manifestsHash));
    return manifests ? { deploymentId, revision, manifests, ...content } : null;
  }
}

export class ListApplyTargets extends Query<ApplyTarget[]> {
  constructor(
    readonly cluster: string,
    readonly deploymentId: string | null,
  ) {
    super();
  }
}

@QueryHandler(ListApplyTargets)
export class ListApplyTargetsHandler implements IQueryHandler<ListApplyTargets> {
  constructor(private readonly host: Host) {}

  async execute({ cluster, deploymentId }: ListApplyTargets): Promise<ApplyTarget[]> {
    if (deploymentId === null) return listApplyTargets(this.host.database, cluster);
    if (parseDeploymentId(deploymentId).cluster !== cluster) {
      throw badInput('deploymentId', `is not in the cluster ${cluster}`);
    }
    const target = await readState(this.host, deploymentId, applyTarget);
    return target ? [{ deploymentId, ...target }] : [];
  }
}
