import type { ReplicaCounts, ReplicasControl } from '#domain/evidence/resource';
import { SECOND_MS } from '#domain/time';
import { Conditions, isBehind } from './conditions.js';
import { child, count, type Fields, flag, instant, integer, note, text } from './fields.js';
import type { Source } from './source.js';

/** What a kind's own fields say, in the terms that the rules share. */
export interface ReplicaFacts {
  control: ReplicasControl;
  counts: ReplicaCounts;
  /** The counts may add up while a condition denies it. This matters only where no pods can be seen. */
  denied?: boolean;
  templateKey?: string;
  serial?: string;
  progressOf?: string;
  progressAt?: number;
}

const tally = (status: Fields, key: string): number => count(status, key) ?? 0;

export function baseControl({ spec, status, generation }: Source): ReplicasControl {
  const unseen = status.observedGeneration == null || isBehind(status, generation);
  const minReadyMs = (count(spec, 'minReadySeconds') ?? 0) * SECOND_MS || undefined;
  const failure = new Conditions(status).whenTrue('ReplicaFailure');
  const rejected = failure && failure.reason !== 'FailedDelete';
  const rejection = rejected ? note(failure, 'FailedCreate', 'lastTransitionTime') : undefined;
  return {
    type: 'replicas',
    wanted: count(spec, 'replicas') ?? 1,
    unseen: flag(unseen),
    minReadyMs,
    rejection,
  };
}

export function deploymentCounts(status: Fields): ReplicaCounts {
  const ready = Math.min(tally(status, 'readyReplicas'), tally(status, 'availableReplicas'));
  return { total: tally(status, 'replicas'), updated: tally(status, 'updatedReplicas'), ready };
}

export function deploymentFacts(source: Source): ReplicaFacts {
  const { spec, status, annotations } = source;
  const conditions = new Conditions(status);
  const progressing = conditions.get('Progressing');
  const control = baseControl(source);
  const paused = spec.paused === true;
  if (paused) control.hold = 'ROLLOUT_PAUSED';
  if (progressing && !paused) control.completed = progressing.reason === 'NewReplicaSetAvailable';
  if (progressing?.reason === 'ProgressDeadlineExceeded' && !control.unseen) {
    control.stalled = note(progressing, 'ProgressDeadlineExceeded', 'lastUpdateTime');
  }
  return {
    control,
    counts: deploymentCounts(status),
    denied: control.completed === false || conditions.whenFalse('Available') !== undefined,
    serial: text(annotations, 'deployment.kubernetes.io/revision'),
    progressOf: progressing && /replica ?set "([^"]+)"/i.exec(text(progressing, 'message') ?? '')?.[1],
    progressAt: progressing && instant(progressing, 'lastUpdateTime'),
  };
}

export function replicaSetFacts(source: Source): ReplicaFacts {
  const counts = deploymentCounts(source.status);
  const control: ReplicasControl = { ...baseControl(source), hold: 'AWAITING_POD_DELETION' };
  return { control, counts: { ...counts, updated: counts.total } };
}

export function statefulSetFacts(source: Source): ReplicaFacts {
  const { spec, status } = source;
  const control = baseControl(source);
  const strategy = child(spec, 'updateStrategy');
  const partition = count(child(strategy, 'rollingUpdate'), 'partition') ?? 0;
  if (strategy.type === 'OnDelete') control.hold = 'AWAITING_POD_DELETION';
  else if (partition > 0) Object.assign(control, { hold: 'PARTITIONED', partition });
  const revision = text(status, 'updateRevision');
  const current = revision === text(status, 'currentRevision') ? tally(status, 'currentReplicas') : 0;
  const counts = {
    total: tally(status, 'replicas'),
    updated: Math.max(current, tally(status, 'updatedReplicas')),
    ready: Math.min(tally(status, 'readyReplicas'), count(status, 'availableReplicas') ?? Infinity),
  };
  return { control, counts, templateKey: control.unseen ? undefined : revision };
}

export function daemonSetFacts(source: Source): ReplicaFacts {
  const { spec, status, annotations } = source;
  const wanted = count(status, 'desiredNumberScheduled');
  const control = { ...baseControl(source), wanted: wanted ?? 0 };
  if (wanted === undefined) control.unseen = true;
  if (child(spec, 'updateStrategy').type === 'OnDelete') control.hold = 'AWAITING_POD_DELETION';
  const counts = {
    total: tally(status, 'currentNumberScheduled'),
    updated: tally(status, 'updatedNumberScheduled'),
    ready: Math.min(tally(status, 'numberReady'), tally(status, 'numberAvailable')),
  };
  const serial =
    text(annotations, 'deprecated.daemonset.template.generation') ?? integer(spec, 'templateGeneration');
  return { control, counts, serial: serial?.toString() };
}
