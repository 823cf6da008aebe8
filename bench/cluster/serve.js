// A large cluster behind a loopback list-and-watch server, in a process of its own. It takes orders by message.
import { setTimeout as sleep } from 'node:timers/promises';
import { startFakeKubernetes } from '../../test/support/fake-kubernetes.ts';
import { nowMs } from '../support/report.js';
import { application, daemonSet, node, renewed, withReadiness } from './objects.js';

const RENEW_LEASES_MS = 10_000;
const RENEWAL_TICK_MS = 20;
/** A prime, so that successive changes fall on deployments far apart and each gets its turn. */
const STRIDE = 7919;

const [deployments, nodes] = process.argv.slice(2).map(Number);
const kubernetes = await startFakeKubernetes();

const leases = Array.from({ length: nodes }, (_, index) => {
  const { object, lease } = node(index);
  kubernetes.put(object, lease);
  return lease;
});

function add({ name, pods, objects }) {
  for (const object of objects) kubernetes.put(object);
  return { name, pods: pods.length, firstPod: JSON.stringify(pods[0]), ready: true };
}
const daemon = add(daemonSet(nodes));
// Five pods to a deployment in all, so the applications give up as many as the DaemonSet has over that.
const fourPodApplications = nodes - 5;
const applications = Array.from({ length: deployments - 1 }, (_, index) =>
  add(application(index, index >= deployments - 1 - fourPodApplications ? 4 : 5, nodes)),
);

for (const lease of leases) kubernetes.put(renewed(lease));
let renewals = 0;
const renewingSince = nowMs();
setInterval(() => {
  const due = ((nowMs() - renewingSince) / RENEW_LEASES_MS) * nodes;
  while (renewals < due) kubernetes.put(renewed(leases[renewals++ % nodes]));
}, RENEWAL_TICK_MS);

/** Turns one pod's readiness over, and says what the deployment must then show. */
function flip(target) {
  target.ready = !target.ready;
  const pod = withReadiness(JSON.parse(target.firstPod), target.ready);
  const at = nowMs();
  kubernetes.put(pod);
  return { name: target.name, podsReady: target.pods - (target.ready ? 0 : 1), at };
}

let turn = 0;
const orders = {
  flip: ({ large }) => flip(large ? daemon : applications[0]),
  async churn({ perSecond, seconds }) {
    const changes = [];
    for (const start = nowMs(); changes.length < perSecond * seconds; turn += 1) {
      const earlyMs = start + (changes.length * 1000) / perSecond - nowMs();
      if (earlyMs > 0) await sleep(earlyMs);
      changes.push(flip(applications[(turn * STRIDE) % applications.length]));
    }
    return changes;
  },
  podsReady: () =>
    [daemon, ...applications].reduce((total, { pods, ready }) => total + pods - (ready ? 0 : 1), 0),
};

process.on('message', async ({ order, ...details }) => process.send(await orders[order](details)));
process.on('disconnect', () => kubernetes.stop().finally(() => process.exit()));
process.send({ url: kubernetes.url, kubeconfig: kubernetes.kubeconfig });
