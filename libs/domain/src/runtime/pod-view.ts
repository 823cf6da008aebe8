import type { Reason } from '../catalogue/reasons.js';
import type { PodPhase } from '../catalogue/vocabulary.js';
import type { ContainerObservation, PodObservation } from '../evidence/pod.js';
import type { ContainerDetail, PodView } from '../status/status.js';
import { isFinished, restartsOf } from './pod-cause.js';
import { describePod } from './raw-text.js';
import type { TrackedPod } from './tracked-pod.js';

export function viewReadiness(pod: PodObservation): Pick<PodView, 'phase' | 'ready'> {
  const phase = phaseOf(pod);
  return { phase, ready: phase === 'UNKNOWN' ? null : pod.ready };
}

export function viewPod(tracked: TrackedPod): PodView {
  const { pod } = tracked;
  const { phase, ready } = viewReadiness(pod);
  return {
    uid: pod.uid,
    name: pod.name,
    phase,
    ready,
    restarts: restartsOf(pod),
    reason: reasonOf(tracked, phase),
    startedAt: pod.startedAt ?? null,
    operator: {
      node: pod.node ?? null,
      containers: pod.containers.map(viewContainer),
      images: [...new Set(pod.containers.map(({ image }) => image))],
      rawText: describePod(pod),
    },
  };
}

function phaseOf(pod: PodObservation): PodPhase {
  if (isFinished(pod)) return pod.phase === 'Succeeded' ? 'SUCCEEDED' : 'FAILED';
  if (pod.nodeLost || pod.phase === 'Unknown') return 'UNKNOWN';
  if (pod.terminating) return 'TERMINATING';
  return pod.phase === 'Running' ? 'RUNNING' : 'PENDING';
}

function reasonOf({ pod, cause, wasReady }: TrackedPod, phase: PodPhase): Reason | null {
  if (phase === 'UNKNOWN') return 'NODE_UNREACHABLE';
  if (pod.ready || pod.terminating || phase === 'SUCCEEDED') return null;
  if (phase === 'FAILED') return failedPodReason(pod, cause?.reason);
  if (pod.schedulingGate) return 'SCHEDULING_GATED';
  if (pod.readinessGate) return 'READINESS_GATE_UNMET';
  return cause?.reason ?? (wasReady ? 'READINESS_FAILED' : null);
}

/** A pod that has ended for good is in no loop. */
export function failedPodReason(pod: PodObservation, cause: Reason | undefined): Reason {
  if (pod.ended?.word === 'Evicted') return 'EVICTED';
  return cause === undefined || cause === 'CRASH_LOOP' ? 'POD_FAILED' : cause;
}

function viewContainer({
  name,
  image,
  role,
  ready,
  restarts,
  state,
  waiting,
  exit,
}: ContainerObservation): ContainerDetail {
  const reason = waiting?.word ?? (state === 'terminated' ? exit?.word : undefined) ?? null;
  return {
    name,
    image,
    init: role !== undefined,
    ready,
    restarts,
    state,
    reason,
    exitCode: exit?.code ?? null,
  };
}
