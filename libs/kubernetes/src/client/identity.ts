import { createHash, X509Certificate } from 'node:crypto';
import { badInput } from '#domain/errors';
import type { KubernetesApi } from './api.js';
import { hasStatus } from './errors.js';

/**
 * Names a cluster by the key of its root CA. Kubernetes publishes that in every namespace and mounts it in
 * every pod, so an agent confined to one namespace finds the same identity as an administrator's laptop.
 */
export async function identifyCluster(
  api: KubernetesApi,
  namespaces: string[] | null,
  signal: AbortSignal,
): Promise<string> {
  for (const namespace of namespaces ?? ['default']) {
    const path = `/api/v1/namespaces/${namespace}/configmaps/kube-root-ca.crt`;
    const published = await ifReadable<{ data?: Record<string, string> }>(api, path, signal);
    const identity = keyIdentity(published?.data?.['ca.crt']);
    if (identity) return identity;
  }
  const { ca } = await api.connection.requestOptions();
  const identity = keyIdentity(ca?.toString());
  if (identity) return identity;
  const system = await ifReadable<{ metadata?: { uid?: string } }>(
    api,
    '/api/v1/namespaces/kube-system',
    signal,
  );
  if (system?.metadata?.uid) return system.metadata.uid;
  throw badInput('--cluster-uid', 'is needed, because the agent may not read the ConfigMap kube-root-ca.crt');
}

export async function kubernetesVersion(
  api: KubernetesApi,
  signal: AbortSignal,
): Promise<string | undefined> {
  return (await ifReadable<{ gitVersion?: string }>(api, '/version', signal))?.gitVersion;
}

/** The key outlasts the certificate, which is renewed. */
function keyIdentity(pem: string | undefined): string | null {
  try {
    const key = new X509Certificate(pem ?? '').publicKey.export({ type: 'spki', format: 'der' });
    return `ca-${createHash('sha256').update(key).digest('hex').slice(0, 32)}`;
  } catch {
    return null;
  }
}

async function ifReadable<T>(api: KubernetesApi, path: string, signal: AbortSignal): Promise<T | null> {
  try {
    return await api.json<T>(path, { signal });
  } catch (error) {
    if (hasStatus(error, 403, 404)) return null;
    throw error;
  }
}
