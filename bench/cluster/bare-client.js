// The baseline for a first sync: pages through every object, parses it, and keeps or discards it.
import { readFileSync } from 'node:fs';

const COLLECTIONS = [
  'apis/apps/v1/deployments',
  'apis/apps/v1/replicasets',
  'apis/apps/v1/daemonsets',
  'api/v1/pods',
  'api/v1/services',
  'apis/discovery.k8s.io/v1/endpointslices',
  'api/v1/nodes',
  'apis/coordination.k8s.io/v1/leases',
];

const [url, mode] = process.argv.slice(2);
const kept = [];
for (const collection of COLLECTIONS) {
  let next = '';
  do {
    const page = await (await fetch(`${url}/${collection}?limit=500${next && `&continue=${next}`}`)).json();
    if (mode === 'keep') kept.push(page.items);
    next = page.metadata.continue ?? '';
  } while (next);
}
console.log(Number(/VmHWM:\s+(\d+)/.exec(readFileSync('/proc/self/status', 'utf8'))[1]) / 1024, kept.length);
