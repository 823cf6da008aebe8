import type { ContainerObservation, PodObservation } from '#domain/evidence/pod';
import type { ResourceObservation } from '#domain/evidence/resource';
import { PRIVATE } from '../engine/world.js';
import { type App, hashOf, type Pod } from './app.js';

const detail = `cannot reach ${PRIVATE}-host with ${PRIVATE}-secret`;

/** `skewMs` is how far the cluster's clock, which stamps every object, is ahead of the server's. */
export function observeResources({ name, workload, routed }: App, skewMs: number): ResourceObservation[] {
  const { uid, generation, template, annotations, wanted, seen, completed, changedAt } = workload;
  const readiness = routed
    ? { state: 'READY' as const }
    : { state: 'PENDING' as const, word: 'NoEndpoints', detail };
  return [
    {
      role: 'workload',
      kind: 'Deployment',
      uid,
      name,
      generation,
      templateHash: hashOf(template),
      fieldHashes: { ...template },
      images: [template.image],
      manager: `${PRIVATE}-manager`,
      changedAt: changedAt + skewMs,
      control: { type: 'replicas', wanted, completed, unseen: !seen },
      ...(seen && { templateKey: hashOf(template) }),
      ...annotations,
    },
    { role: 'route', kind: 'Service', uid: `${uid}-service`, name, readiness },
  ];
}

export function observePod(pod: Pod, skewMs: number): PodObservation {
  const { uid, workloadUid, template, state, terminating, nodeLost } = pod;
  return {
    uid,
    name: `${PRIVATE}-${uid}`,
    workloadUid,
    templateKey: hashOf(template),
    phase: state === 'pending' || state === 'unpullable' ? 'Pending' : 'Running',
    ready: state === 'ready',
    node: `${PRIVATE}-node`,
    createdAt: pod.createdAt + skewMs,
    startedAt: pod.createdAt + skewMs,
    readyChangedAt: pod.since + skewMs,
    containers: [observeContainer(pod, pod.since + skewMs)],
    terminating,
    nodeLost,
  };
}

function observeContainer({ template, state, restarts }: Pod, at: number): ContainerObservation {
  const exit =
    restarts > 0 || state === 'crashed' ? { word: 'Error', code: 1, ranMs: 6000, at, detail } : undefined;
  const container = {
    name: `${PRIVATE}-container`,
    image: template.image,
    ready: state === 'ready',
    restarts,
    exit,
  };
  const word = { pending: 'ContainerCreating', unpullable: 'ErrImagePull', crashed: 'CrashLoopBackOff' }[
    state
  ];
  return word
    ? { ...container, state: 'waiting', waiting: { word, detail } }
    : { ...container, state: 'running', startedAt: at };
}
