import { createHash, randomUUID } from 'node:crypto';
import { snapshotReports } from '../cluster/objects.js';

const DEPLOYMENTS_PER_STACK = 4;
const BROKEN_EVERY = 100;

export const isBroken = (index) => index % BROKEN_EVERY === BROKEN_EVERY - 1;

/** One cluster's five-pod Deployments, in Helm releases of four. One in a hundred crashes. */
export function clusterReports(deployments) {
  return snapshotReports(deployments).map((report, index) => {
    const release = `release-${Math.floor(index / DEPLOYMENTS_PER_STACK)}`;
    const resources = report.resources.map((each) =>
      each.role === 'workload' ? { ...each, release } : each,
    );
    return { ...report, resources, pods: isBroken(index) ? report.pods.map(crashing) : report.pods };
  });
}

function crashing(pod) {
  const containers = pod.containers.map(({ name, image }) => ({
    name,
    image,
    state: 'waiting',
    ready: false,
    restarts: 5,
    waiting: { word: 'CrashLoopBackOff' },
    exit: { word: 'Error', code: 1, at: pod.startedAt, ranMs: 1000 },
  }));
  return { ...pod, ready: false, containers };
}

export function withReadiness(pod, ready) {
  return {
    ...pod,
    ready,
    readyChangedAt: Date.now(),
    containers: pod.containers.map((each) => ({ ...each, ready })),
  };
}

/** Two reports: new pods start beside the old, and then replace them. */
export function rolloutOf(report) {
  const workload = report.resources.find(({ role }) => role === 'workload');
  const generation = workload.generation + 1;
  const hash = createHash('sha256').update(`${report.name} ${generation}`).digest('hex');
  const [templateKey, image, now] = [
    hash.slice(0, 10),
    `registry.example/${report.name}:${generation}`,
    Date.now(),
  ];
  const next = {
    ...workload,
    generation,
    serial: generation,
    templateKey,
    templateHash: hash.slice(0, 12),
    images: [image],
  };
  const started = report.pods.map((pod, index) => ({
    ...pod,
    uid: randomUUID(),
    name: `${report.name}-${templateKey}-${index}`,
    templateKey,
    createdAt: now,
    startedAt: now,
    containers: pod.containers.map((each) => ({ ...each, image, startedAt: now })),
  }));
  const step = (completed, pods) => ({
    ...report,
    resources: report.resources.map((each) =>
      each === workload ? { ...next, control: { ...next.control, completed } } : each,
    ),
    pods,
    podUids: pods.map(({ uid }) => uid),
  });
  return [
    step(false, [...report.pods, ...started.map((pod) => withReadiness(pod, false))]),
    step(
      true,
      started.map((pod) => withReadiness(pod, true)),
    ),
  ];
}
