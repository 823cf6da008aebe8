import { APPLIER_MANAGER } from '#domain/revisions/workloads';
import { MINUTE_MS } from '#domain/time';
import { Collection, type ObjectSink } from '#kubernetes/client/collection';
import { resourcePath } from '#kubernetes/client/discovery';
import { hasStatus } from '#kubernetes/client/errors';
import { follow } from '#kubernetes/client/follow';
import type { ExtensionContext } from '../extension.js';
import { RESOURCE_KIND, type CandorDeployment, type ResourceStatus } from './resource.js';

const WATCH_ROUND_MS = MINUTE_MS;
const REQUEST_TIMEOUT_MS = 20_000;
const RESOURCE = { ...RESOURCE_KIND, plural: 'candordeployments', namespaced: true };

/** The cluster's CandorDeployments. Each write names the version that was read, and one that lost a race is dropped. */
export class ResourceApi {
  private readonly byNamespace = new Map<string | null, Map<string, CandorDeployment>>();

  constructor(private readonly context: ExtensionContext) {}

  all(): CandorDeployment[] {
    return [...this.byNamespace.values()].flatMap((known) => [...known.values()]);
  }

  /** Until the agent stops. With a null namespace, it follows all. */
  follow(namespace: string | null, onChange: () => void): Promise<void> {
    const { kubernetes, logger, signal } = this.context;
    const known = new Map<string, CandorDeployment>();
    this.byNamespace.set(namespace, known);
    const sink: ObjectSink = {
      upsert(object) {
        known.set(object.metadata?.uid ?? '', object as CandorDeployment);
        onChange();
      },
      remove: ({ metadata }) => void known.delete(metadata?.uid ?? ''),
      listed(uids) {
        for (const uid of known.keys()) if (!uids.has(uid)) known.delete(uid);
      },
    };
    return follow(new Collection(kubernetes, { resource: RESOURCE, namespace }, sink), {
      signal,
      roundMs: () => WATCH_ROUND_MS,
      onFailure(err, failuresInARow) {
        if (failuresInARow === 1) logger.warn({ namespace, err }, 'cannot watch CandorDeployments');
      },
    });
  }

  setFinalizers(resource: CandorDeployment, finalizers: string[]): Promise<void> {
    return this.patch(resource, '', { metadata: { finalizers } });
  }

  setStatus(resource: CandorDeployment, status: ResourceStatus): Promise<void> {
    return this.patch(resource, '/status', { status: { ...status, revision: status.revision ?? null } });
  }

  private async patch(
    { metadata }: CandorDeployment,
    subresource: string,
    patch: { metadata?: object; status?: object },
  ): Promise<void> {
    const { kubernetes, signal } = this.context;
    await kubernetes
      .json(resourcePath(RESOURCE, metadata.namespace, metadata.name) + subresource, {
        method: 'PATCH',
        contentType: 'application/merge-patch+json',
        query: { fieldManager: APPLIER_MANAGER },
        body: { ...patch, metadata: { ...patch.metadata, resourceVersion: metadata.resourceVersion } },
        signal,
        timeoutMs: REQUEST_TIMEOUT_MS,
      })
      .catch((error: Error) => hasStatus(error, 404, 409) || Promise.reject(error));
  }
}
