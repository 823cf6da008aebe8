import { randomUUID } from 'node:crypto';
import { SETTINGS } from '#config/schema';
import { usageError } from '#domain/errors';
import type { ClusterLocation } from '#kubernetes/client/locate';
import { CandorApiError } from '#sdk/errors';
import { note } from '../output/print.js';
import type { LocalServer } from './local-server.js';
import type { StartOptions } from './options.js';

const LONGEST_NAME_CHARS = 56;

export interface OwnCluster {
  location: ClusterLocation;
  context: string;
}

/** Null when nothing was asked for and kubectl would have no cluster either. */
export async function findOwnCluster(options: StartOptions): Promise<OwnCluster | null> {
  const { locateCluster } = await import('#kubernetes/client/locate');
  const location = locateCluster(options, process.env);
  const chosen = options.kubeconfig ?? options.context;
  if (location?.from !== 'kubeconfig') {
    if (chosen) throw usageError('found no kubeconfig in KUBECONFIG or ~/.kube/config');
    return null;
  }
  const { loadKubeconfig, namesContext } = await import('#kubernetes/client/kubeconfig');
  // Deleting the last kind or minikube cluster leaves a kubeconfig with no current context.
  if (!chosen && !namesContext(location.files)) return null;
  return { location, context: loadKubeconfig(location).currentContext };
}

/** A context such as `arn:aws:eks:eu-west-1:123:cluster/prod` ends in the name that people use. */
export function clusterNameOf(context: string): string {
  const words = (context.split('/').at(-1) ?? '').toLowerCase().match(/[a-z0-9]+/g) ?? ['local'];
  return words.join('-').slice(0, LONGEST_NAME_CHARS).replace(/-$/, '');
}

export async function observeOwnCluster(
  server: LocalServer,
  own: OwnCluster,
  signal: AbortSignal,
): Promise<void> {
  const name = clusterNameOf(own.context);
  // A key that lasts for this run names every change that is made during it.
  const hashKey = SETTINGS.agent.hashKey.read(process.env) ?? randomUUID();
  for (let count = 1; ; count++) {
    const cluster = count === 1 ? name : `${name}-${count}`;
    try {
      return await server.runAgent(
        { cluster, input: own.location, namespaces: null, diagnostics: true, hashKey },
        signal,
      );
    } catch (error) {
      // Local clusters are often made anew under one name, and each keeps its own history.
      if (!(error instanceof CandorApiError && error.reason === 'NAME_TAKEN')) throw error;
      note(`The name ${cluster} belongs to an earlier cluster, so this one is ${name}-${count + 1}.`);
    }
  }
}
