import { redact } from '#domain/text/redact';
import type { RequestOptions } from '#kubernetes/client/api';
import { type ApiResource, resourcePath } from '#kubernetes/client/discovery';
import { hasStatus, KubernetesError } from '#kubernetes/client/errors';
import type { ExtensionContext } from '../extension.js';
import { ApplyRefusal, Raced } from './errors.js';
import { FIELD_MANAGER, type KubeObject, type ObjectRef, refOf, titleOf } from './objects.js';

export type Kind = Omit<ObjectRef, 'name'>;

/** No stored object has this version, so an apply that expects it can create an object but never change one. */
const ABSENT_VERSION = '1';
const REQUEST_TIMEOUT_MS = 20_000;

/**
 * The applier's only way to Kubernetes. It reaches namespaced objects alone, and every write names the object that
 * its caller read: if that has changed since, the API server refuses the write, and it throws `Raced`.
 */
export class ObjectApi {
  constructor(private readonly context: Pick<ExtensionContext, 'kubernetes' | 'discovery' | 'signal'>) {}

  async resourceOf({ apiVersion, kind }: Kind): Promise<ApiResource | null> {
    const resource = await this.context.discovery.findKind(apiVersion, kind, this.context.signal);
    if (!resource || resource.namespaced) return resource;
    throw new ApplyRefusal(
      'USER',
      `${kind} is a cluster-wide kind. A deployment stays inside its namespace.`,
    );
  }

  async get(namespace: string, ref: ObjectRef): Promise<KubeObject | null> {
    const resource = await this.resourceOf(ref);
    if (!resource) return null;
    return this.send<KubeObject>(resourcePath(resource, namespace, ref.name), {}).catch((error: unknown) =>
      hasStatus(error, 404) ? null : explain(error, titleOf(ref)),
    );
  }

  async list(namespace: string, kind: Kind, labelSelector?: string): Promise<KubeObject[]> {
    const resource = await this.resourceOf(kind);
    if (!resource) return [];
    const { items } = await this.send<{ items: KubeObject[] }>(resourcePath(resource, namespace), {
      query: { labelSelector },
    }).catch((error: unknown) => explain(error, kind.kind));
    return items.map((item) => ({ ...item, ...kind }));
  }

  apply(namespace: string, object: KubeObject, read: KubeObject | null): Promise<KubeObject> {
    return this.patch(namespace, object, read, undefined);
  }

  dryRun(namespace: string, object: KubeObject, read: KubeObject | null): Promise<KubeObject> {
    return this.patch(namespace, object, read, 'All');
  }

  async remove(namespace: string, read: KubeObject): Promise<void> {
    const resource = await this.resourceOf(read);
    if (!resource) return;
    const { name, uid, resourceVersion } = read.metadata;
    // A Job's pods are orphaned unless the policy is given.
    const body = { preconditions: { uid, resourceVersion }, propagationPolicy: 'Background' };
    await this.send(resourcePath(resource, namespace, name), { method: 'DELETE', body }).catch(
      (error: unknown) => hasStatus(error, 404) || explain(error, titleOf(refOf(read))),
    );
  }

  /** The one write outside a namespace. It never changes one that is there. */
  async ensureNamespace(name: string): Promise<void> {
    const create = (): Promise<unknown> =>
      this.send('/api/v1/namespaces', {
        method: 'POST',
        query: { fieldManager: FIELD_MANAGER },
        body: { metadata: { name } },
      });
    await this.send(`/api/v1/namespaces/${name}`, {})
      .catch((error: Error) => (hasStatus(error, 404) ? create() : Promise.reject(error)))
      .catch((error: unknown) => hasStatus(error, 409) || explain(error, `Namespace/${name}`));
  }

  private async patch(
    namespace: string,
    object: KubeObject,
    read: KubeObject | null,
    dryRun: 'All' | undefined,
  ): Promise<KubeObject> {
    const title = titleOf(refOf(object));
    const resource = await this.resourceOf(object);
    if (!resource) {
      throw new ApplyRefusal(
        'USER',
        `${title}: this cluster does not serve that kind in ${object.apiVersion}.`,
      );
    }
    const expected = {
      uid: read?.metadata.uid,
      resourceVersion: read?.metadata.resourceVersion ?? ABSENT_VERSION,
    };
    return this.send<KubeObject>(resourcePath(resource, namespace, object.metadata.name), {
      method: 'PATCH',
      contentType: 'application/apply-patch+yaml',
      query: { fieldManager: FIELD_MANAGER, force: true, fieldValidation: 'Strict', dryRun },
      body: { ...object, metadata: { ...object.metadata, ...expected } },
    }).catch((error: unknown) => explain(error, title));
  }

  private send<T>(path: string, options: RequestOptions): Promise<T> {
    const { kubernetes, signal } = this.context;
    return kubernetes.json<T>(path, { ...options, signal, timeoutMs: REQUEST_TIMEOUT_MS });
  }
}

/** Server-side apply answers a field that the schema lacks with a 500, though the fault is the manifest's. */
const SCHEMA_MISMATCH = /failed to create typed patch object/;
const LACKS_PERMISSION = /cannot \w+ resource|attempting to grant RBAC/;
const UID_CHANGED = /metadata\.uid: .*immutable/;

/** Sorts refusals into those that need a person and those that are worth another try. */
function explain(error: unknown, subject: string): never {
  if (!(error instanceof KubernetesError)) throw error;
  const text = `${subject}: ${redact(error.message)}`;
  if (error.status === 409 || UID_CHANGED.test(text)) throw new Raced(text);
  if (error.status === 404) throw new ApplyRefusal('PLATFORM', text);
  if (error.status === 403) throw new ApplyRefusal(LACKS_PERMISSION.test(text) ? 'PLATFORM' : 'USER', text);
  if ([400, 405, 413, 422].includes(error.status) || SCHEMA_MISMATCH.test(text))
    throw new ApplyRefusal('USER', text);
  throw error;
}
