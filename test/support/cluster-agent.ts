import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';

const CANDOR = fileURLToPath(new URL('../../bin/candor.js', import.meta.url));

export interface AgentOptions {
  url: string;
  token: string;
  cluster: string;
  namespaces?: string[];
  /** By default CANDOR_TEST_AGENT_KUBECONFIG, or else CANDOR_TEST_KUBECONFIG. */
  kubeconfig?: string;
  /** A dump or recording to report instead of a cluster. */
  from?: string;
  args?: string[];
  env?: Record<string, string>;
}

/** Runs `candor agent`. It inherits no setting, so it can reach only the cluster and server named here. */
export function startAgent({ url, token, cluster, namespaces = [], from, args = [], ...rest }: AgentOptions) {
  const { CANDOR_TEST_AGENT_KUBECONFIG, CANDOR_TEST_KUBECONFIG, PATH } = process.env;
  const kubeconfig = rest.kubeconfig || CANDOR_TEST_AGENT_KUBECONFIG || CANDOR_TEST_KUBECONFIG;
  const source = from ? ['--from', from] : kubeconfig && ['--kubeconfig', kubeconfig];
  if (!source) throw new Error('The agent needs a kubeconfig or a file');
  const scope = namespaces.flatMap((namespace) => ['--namespace', namespace]);
  const child = spawn(
    process.execPath,
    [CANDOR, 'agent', '--cluster', cluster, ...source, ...scope, ...args],
    {
      env: { PATH, CANDOR_URL: url, CANDOR_TOKEN: token, ...rest.env },
      stdio: ['ignore', 'pipe', 'pipe'],
    },
  );
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (output += chunk));
  const exited = once(child, 'close').then(([code]) => code as number | null);
  const kill = (signal: NodeJS.Signals) => {
    child.kill(signal);
    return exited;
  };
  return { pid: child.pid, output: () => output, exited, kill, stop: () => kill('SIGTERM') };
}

export type TestAgent = ReturnType<typeof startAgent>;
