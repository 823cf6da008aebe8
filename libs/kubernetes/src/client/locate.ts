import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';

const SERVICE_ACCOUNT_TOKEN = '/var/run/secrets/kubernetes.io/serviceaccount/token';

export type ClusterLocation =
  { from: 'kubeconfig'; files: string[]; context?: string } | { from: 'service-account' };

/** Looks where kubectl does. Unlike kubectl it has no default address: with nothing configured it gives null. */
export function locateCluster(
  { kubeconfig, context }: { kubeconfig?: string; context?: string },
  env: NodeJS.ProcessEnv,
): ClusterLocation | null {
  if (kubeconfig) return { from: 'kubeconfig', files: [kubeconfig], context };
  const candidates = env.KUBECONFIG?.split(delimiter).filter(Boolean) ?? [];
  if (candidates.length === 0) candidates.push(join(env.HOME ?? homedir(), '.kube', 'config'));
  const files = candidates.filter((file) => existsSync(file));
  if (files.length > 0) return { from: 'kubeconfig', files, context };
  const inPod = Boolean(env.KUBERNETES_SERVICE_HOST) && existsSync(SERVICE_ACCOUNT_TOKEN);
  return inPod && !context ? { from: 'service-account' } : null;
}
