import { randomUUID } from 'node:crypto';

const HASH = '54df4cfb68';
const LONG_AGO = new Date(Date.now() - 3_600_000).toISOString().replace(/\.\d+/, '');
const IMAGE = 'registry.example.com/app:1';

const ownedBy = ({ apiVersion, kind, metadata }) => [
  { apiVersion, kind, name: metadata.name, uid: metadata.uid, controller: true },
];
const condition = (type, status = 'True') => ({ type, status, lastTransitionTime: LONG_AGO });

/** A Deployment that has long been running, with its ReplicaSet and pods. */
export function runningDeployment(namespace: string, name: string, replicas = 2) {
  const metadata = (objectName, rest = {}) => ({
    name: objectName,
    namespace,
    uid: randomUUID() as string,
    generation: 1,
    creationTimestamp: LONG_AGO,
    ...rest,
  });
  const annotations = { 'deployment.kubernetes.io/revision': '1' };
  const labels = { app: name, 'pod-template-hash': HASH };
  const podSpec = { containers: [{ name: 'app', image: IMAGE }], restartPolicy: 'Always' };
  const spec = (matchLabels) => ({
    replicas,
    selector: { matchLabels },
    template: { metadata: { labels: matchLabels }, spec: podSpec },
  });
  const counts = { observedGeneration: 1, replicas, readyReplicas: replicas, availableReplicas: replicas };
  const progressing = { ...condition('Progressing'), reason: 'NewReplicaSetAvailable' };
  const deployment = {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: metadata(name, { annotations }),
    spec: spec({ app: name }),
    status: { ...counts, updatedReplicas: replicas, conditions: [condition('Available'), progressing] },
  };
  const replicaSet = {
    apiVersion: 'apps/v1',
    kind: 'ReplicaSet',
    metadata: metadata(`${name}-${HASH}`, { annotations, labels, ownerReferences: ownedBy(deployment) }),
    spec: spec(labels),
    status: counts,
  };
  const container = { name: 'app', image: IMAGE, ready: true, started: true, restartCount: 0 };
  const pods = Array.from({ length: replicas }, (_, index) => ({
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: metadata(`${name}-${HASH}-${index}`, { labels, ownerReferences: ownedBy(replicaSet) }),
    spec: { ...podSpec, nodeName: 'node-1' },
    status: {
      phase: 'Running',
      startTime: LONG_AGO,
      conditions: ['PodScheduled', 'Initialized', 'ContainersReady', 'Ready'].map((type) => condition(type)),
      containerStatuses: [{ ...container, state: { running: { startedAt: LONG_AGO } } }],
    },
  }));
  return { deployment, replicaSet, pods, objects: [deployment, replicaSet, ...pods] };
}

export function crashLooping(pod: ReturnType<typeof runningDeployment>['pods'][number], restartCount = 5) {
  const finishedAt = new Date().toISOString();
  const container = {
    ...pod.status.containerStatuses[0],
    ready: false,
    started: false,
    restartCount,
    state: { waiting: { reason: 'CrashLoopBackOff' } },
    lastState: { terminated: { exitCode: 1, reason: 'Error', startedAt: finishedAt, finishedAt } },
  };
  const conditions = pod.status.conditions.map((each) =>
    each.type.endsWith('Ready') ? { ...each, status: 'False', lastTransitionTime: finishedAt } : each,
  );
  return { ...pod, status: { ...pod.status, conditions, containerStatuses: [container] } };
}
