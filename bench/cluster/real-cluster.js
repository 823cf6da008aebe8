import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

const TEST_CLUSTER = fileURLToPath(new URL('../../test/cluster/test-cluster', import.meta.url));

/**
 * The kubeconfig that is given, or else that of a test cluster of its own, and never the user's.
 * Without one, it says why.
 */
export async function findRealCluster(scope) {
  if (process.env.CANDOR_TEST_KUBECONFIG) return { kubeconfig: process.env.CANDOR_TEST_KUBECONFIG };
  if (process.getuid?.() !== 0) return { missing: 'it needs root, or CANDOR_TEST_KUBECONFIG' };
  const run = (command) => promisify(execFile)(TEST_CLUSTER, [command]);
  const kubeconfig = `${process.env.TEST_CLUSTER_DIR ?? '/var/tmp/test-cluster'}/state/kubeconfig`;
  if (!existsSync(kubeconfig)) scope.defer(() => run('down').catch(() => undefined));
  return run('up').then(
    () => ({ kubeconfig }),
    ({ stderr }) => ({ missing: `the test cluster did not start: ${stderr.trim().split('\n').at(-1)}` }),
  );
}
