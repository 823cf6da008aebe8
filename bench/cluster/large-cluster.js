import { fork } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { launch } from '../support/candor.js';

const HEAP = '--max-old-space-size=8192';
const beside = (file) => fileURLToPath(new URL(file, import.meta.url));

/** Five pods for each deployment, and one node for every six, as in the largest cluster that Kubernetes allows. */
export async function startLargeCluster(scope, deployments) {
  const nodes = Math.round(deployments / 6);
  const child = fork(beside('serve.js'), [deployments, nodes], { execArgv: [HEAP], env: {} });
  scope.defer(() => (child.disconnect(), once(child, 'exit')));
  const [{ url, kubeconfig }] = await once(child, 'message');
  return {
    deployments,
    kubeconfig,
    order: async (order, details) => (child.send({ order, ...details }), (await once(child, 'message'))[0]),
    /** Resolves to its peak memory in MB. */
    runBareClient: async (mode) =>
      parseFloat(await launch(scope, [HEAP, beside('bare-client.js'), url, mode]).succeeds()),
  };
}
