import type { Reason } from '../catalogue/reasons.js';
import type { Stage } from '../catalogue/vocabulary.js';
import type { Note } from '../evidence/note.js';
import type { ContainerObservation, Exit, PodObservation } from '../evidence/pod.js';

/** Each with its stage. Within a stage, a later one is more specific or lies further along the way. */
export const POD_REASONS = {
  UNSCHEDULABLE: 'SCHEDULING',
  IMAGE_PULL_FAILED: 'IMAGE_PULL',
  INVALID_IMAGE_NAME: 'IMAGE_PULL',
  SANDBOX_FAILED: 'STARTUP',
  VOLUME_MOUNT_FAILED: 'STARTUP',
  CONFIG_INVALID: 'STARTUP',
  INIT_FAILED: 'STARTUP',
  CRASH_LOOP: 'STARTUP',
  START_ERROR: 'STARTUP',
  LIVENESS_FAILED: 'STARTUP',
  OUT_OF_MEMORY: 'STARTUP',
} as const satisfies Partial<Record<Reason, Stage>>;
export type PodReason = keyof typeof POD_REASONS;

const ORDER = Object.keys(POD_REASONS);
export const specificity = (reason: Reason): number => ORDER.indexOf(reason);

/** Whether a container ran and ended, as opposed to never having been able to start. */
export const isExitReason = (reason: Reason): boolean => specificity(reason) >= specificity('INIT_FAILED');

export interface Cause {
  reason: PodReason;
  note: Note;
  container?: ContainerObservation;
}

const WAITING_WORDS = new Map<string, PodReason>([
  ['InvalidImageName', 'INVALID_IMAGE_NAME'],
  ['ErrImagePull', 'IMAGE_PULL_FAILED'],
  ['ImagePullBackOff', 'IMAGE_PULL_FAILED'],
  ['ErrImageNeverPull', 'IMAGE_PULL_FAILED'],
  ['ImageInspectError', 'IMAGE_PULL_FAILED'],
  ['RegistryUnavailable', 'IMAGE_PULL_FAILED'],
  ['SignatureValidationFailed', 'IMAGE_PULL_FAILED'],
  ['CreateContainerConfigError', 'CONFIG_INVALID'],
  ['CreateContainerError', 'CONFIG_INVALID'],
  ['RunContainerError', 'START_ERROR'],
  ['PreStartHookError', 'START_ERROR'],
  ['PostStartHookError', 'START_ERROR'],
]);

const WARNING_WORDS = new Map<string, PodReason>([
  ['FailedMount', 'VOLUME_MOUNT_FAILED'],
  ['FailedAttachVolume', 'VOLUME_MOUNT_FAILED'],
  ['FailedMapVolume', 'VOLUME_MOUNT_FAILED'],
  ['FailedCreatePodSandBox', 'SANDBOX_FAILED'],
]);

const START_ERROR_WORDS = ['StartError', 'ContainerCannotRun', 'PostStartHookError'];

/** What is wrong with a pod, or was wrong at its last restart. Whether it has since recovered is a matter of time. */
export function causeOf(pod: PodObservation): Cause | undefined {
  if (pod.unschedulable) return { reason: 'UNSCHEDULABLE', note: pod.unschedulable };
  let worst: Cause | undefined;
  for (const container of pod.containers) {
    const cause = containerCause(container, pod);
    if (cause && (!worst || weight(cause) > weight(worst))) worst = cause;
  }
  const warned = pod.warning && WARNING_WORDS.get(pod.warning.word);
  return worst ?? (pod.warning && warned ? { reason: warned, note: pod.warning } : undefined);
}

/** A container that is down now outweighs one that only has an old restart on record. */
const weight = ({ reason, container }: Cause): number =>
  specificity(reason) + (container?.ready ? 0 : ORDER.length);

function containerCause(container: ContainerObservation, pod: PodObservation): Cause | undefined {
  const { waiting, exit, role } = container;
  const blocked = waiting && WAITING_WORDS.get(waiting.word);
  if (waiting && blocked) {
    return {
      reason: role === 'init' && blocked === 'START_ERROR' ? 'INIT_FAILED' : blocked,
      note: waiting,
      container,
    };
  }
  const mayFinish = role === 'init' || pod.finite;
  if (mayFinish && container.state === 'terminated' && exit?.code === 0) return undefined;
  if (exit) return { reason: exitReason(exit, role === 'init'), note: exit, container };
  if (waiting?.word !== 'CrashLoopBackOff') return undefined;
  return { reason: role === 'init' ? 'INIT_FAILED' : 'CRASH_LOOP', note: waiting, container };
}

function exitReason(exit: Exit, init: boolean): PodReason {
  if (exit.word === 'OOMKilled') return 'OUT_OF_MEMORY';
  if (init) return 'INIT_FAILED';
  if (START_ERROR_WORDS.includes(exit.word)) return 'START_ERROR';
  return exit.probeKilled ? 'LIVENESS_FAILED' : 'CRASH_LOOP';
}

export const isFinished = (pod: PodObservation): boolean =>
  pod.phase === 'Succeeded' || pod.phase === 'Failed';

export const restartsOf = (pod: PodObservation): number =>
  pod.containers.reduce((sum, container) => sum + container.restarts, 0);
