import type { Stage } from '../catalogue/vocabulary.js';
import type { ReplicasControl } from '../evidence/resource.js';
import type { FaultChanges, Obstacle } from '../runtime/memory.js';
import { describeNote, describePod } from '../runtime/raw-text.js';
import type { TrackedPod } from '../runtime/tracked-pod.js';
import type { TrackedWorkload } from '../runtime/tracked-resource.js';
import { podsThrownOut } from './eviction-rules.js';
import { type Conclusion, type Finding, finding, forgetting, type Outcome } from './finding.js';
import { isFault, judgeObstacle } from './obstacle.js';
import { laggard, lostNode, podFault, shownFault, type Subject } from './pod-faults.js';

type Rule<Result = Outcome> = (subject: Subject, control: ReplicasControl) => Result;

const withoutMemory =
  (rule: Rule<Finding | undefined>): Rule =>
  (subject, control) => ({ finding: rule(subject, control) });

/** In order of precedence: the first rule with a finding decides, and what those after it remember is kept as it is. */
const RULES: Rule[] = [
  withoutMemory(templateNotSeen),
  scaledToZero,
  faultyPods,
  withoutMemory(podsRejected),
  podsThrownOut,
  withoutMemory(podsOnLostNode),
  withoutMemory(blockedByBrokenPod),
  withoutMemory(heldForPerson),
  withoutMemory(controllerGaveUp),
  withoutMemory(restartUnderWay),
  withoutMemory(podsOnTheirWay),
];

export function judgeReplicas(subject: Subject, control: ReplicasControl): Conclusion {
  const faults: FaultChanges = [];
  for (const rule of RULES) {
    const outcome = rule(subject, control);
    if (outcome.faults) faults.push(...outcome.faults);
    if (outcome.finding) return { finding: outcome.finding, faults };
  }
  return { finding: finding('RUNNING'), faults };
}

const title = ({ workload }: Subject): string => `${workload.resource.kind} ${workload.resource.name}`;

function templateNotSeen({ workload, context }: Subject, { unseen }: ReplicasControl): Finding | undefined {
  if (!unseen || workload.templateSeen) return undefined;
  const wait = { since: workload.since, showsAt: null, limitMs: context.deadlines.apply };
  const result = judgeObstacle({ stage: 'APPLY', reason: 'CONTROLLER_SILENT', ...wait }, context);
  return result.phase === 'STARTING' ? { ...result, phase: 'APPLYING_RUNTIME_STATE' } : result;
}

function scaledToZero({ workload }: Subject, { wanted }: ReplicasControl): Outcome {
  return wanted > 0 ? {} : { ...forgetting(workload.resource.uid), finding: withoutPods(workload) };
}

/** Nobody scales a DaemonSet: it wants no pods only when no node fits it. */
function withoutPods({ resource, lostAllPods }: TrackedWorkload): Finding {
  if (resource.kind !== 'DaemonSet') return finding('STOPPED');
  return lostAllPods
    ? finding('FAILED', { stage: 'SCHEDULING', reason: 'REMOVED_FROM_ALL_NODES' })
    : finding('STOPPED', { reason: 'NO_MATCHING_NODE' });
}

function faultyPods(subject: Subject, control: ReplicasControl): Outcome {
  const outcome = podFault(subject, shownFault(subject));
  if (outcome.finding?.phase !== 'STARTING' || !hasGivenUp(subject, control)) return outcome;
  return { ...outcome, finding: { ...outcome.finding, phase: 'FAILED', timedOut: true, failsAt: null } };
}

function podsRejected(subject: Subject, control: ReplicasControl): Finding | undefined {
  const enough = subject.census.current.total >= control.wanted && !control.counts;
  return enough ? undefined : rejection(subject, hasGivenUp(subject, control));
}

export function rejection(subject: Subject, fatal = false): Finding | undefined {
  const { workload, context } = subject;
  const { control } = workload.resource;
  if (workload.rejectedSince === undefined || !('rejection' in control)) return undefined;
  const rawText = describeNote(title(subject), control.rejection);
  const timing = { since: workload.rejectedSince, showsAt: 0, limitMs: context.deadlines.podCreation };
  return judgeObstacle(
    { stage: 'APPLY', reason: 'POD_CREATION_REJECTED', ...timing, fatal, rawText },
    context,
  );
}

function podsOnLostNode({ census }: Subject, { wanted }: ReplicasControl): Finding | undefined {
  return lostNode(census.lost) ?? (census.current.total < wanted ? lostNode(census.stranded) : undefined);
}

/** An ordered controller waits for a broken pod to become ready, even if the new template is what would mend it. */
function blockedByBrokenPod(
  { workload, census, context }: Subject,
  control: ReplicasControl,
): Finding | undefined {
  const broken = control.ordered && !control.hold && workload.templateKey && firstByName(census.brokenOld);
  if (!broken || census.leaving.length > 0) return undefined;
  const lines = [
    `Delete the pod ${broken.pod.name}, which its controller will not replace while it is unready.`,
    describePod(broken.pod),
  ];
  const wait = {
    since: workload.since,
    showsAt: 0,
    limitMs: context.deadlines.apply,
    rawText: lines.filter(Boolean).join('\n'),
  };
  return judgeObstacle({ stage: 'APPLY', reason: 'AWAITING_POD_DELETION', ...wait }, context);
}

const firstByName = (pods: TrackedPod[]): TrackedPod | undefined =>
  pods.toSorted((a, b) => (a.pod.name < b.pod.name ? -1 : 1))[0];

function restartUnderWay({ context }: Subject, { restartAt }: ReplicasControl): Finding | undefined {
  return context.clock.hasPassed(restartAt ?? null)
    ? finding('STARTING', { stage: 'READINESS', reason: 'RESTARTING' })
    : undefined;
}

/** A hold matters only while a change is pending, and a partition only once it has let through all that it will. */
function heldForPerson({ workload, census }: Subject, control: ReplicasControl): Finding | undefined {
  const { hold, wanted, partition = 0, unfinished } = control;
  const { current, old } = census;
  const pending =
    old.total > 0 || unfinished === true || (hold === 'ROLLOUT_PAUSED' && workload.templateKey === undefined);
  if (!hold || !pending) return undefined;
  if (hold === 'PARTITIONED' && (old.total > partition || current.settled < wanted - partition))
    return undefined;
  return finding('PAUSED', { reason: hold });
}

/** A controller's deadline counts only if it passed during this revision. */
function hasGivenUp({ workload, context }: Subject, { stalled }: ReplicasControl): boolean {
  return stalled !== undefined && (workload.stalledSince ?? 0) >= context.runtime.revision.beganAt;
}

function controllerGaveUp(subject: Subject, control: ReplicasControl): Finding | undefined {
  const wait = hasGivenUp(subject, control) ? whatIsAwaited(subject, control) : undefined;
  if (!wait) return undefined;
  const rawText = describeNote(title(subject), control.stalled);
  const timedOut = control.stalled?.word === 'ProgressDeadlineExceeded';
  const reason = timedOut ? wait.reason : 'ROLLOUT_ABORTED';
  return { ...judgeObstacle({ ...wait, reason, fatal: true, rawText }, subject.context), timedOut };
}

function podsOnTheirWay(subject: Subject, control: ReplicasControl): Finding | undefined {
  const { census, context } = subject;
  const wait = whatIsAwaited(subject, control);
  if (wait && isFault(wait, context)) return judgeObstacle(wait, context);
  // Pods that have only just started prove nothing, even of a revision that ran before.
  const stillServes = context.wasRunning && census.current.settled > 0 && census.old.total === 0;
  if (stillServes && !control.unfinished && !control.counts) return undefined;
  if (wait) return judgeObstacle(wait, context);
  return census.current.settled < control.wanted ? finding('STARTING', { stage: 'READINESS' }) : undefined;
}

/** What the rollout waits for, other than ready pods to settle. */
function whatIsAwaited(
  { workload, census, context }: Subject,
  control: ReplicasControl,
): Obstacle | undefined {
  const { current, old } = census;
  const { wanted, counts, unfinished, minReadyMs = 0 } = control;
  const { deadlines, runtime } = context;
  const behind = laggard(census.obstacles);
  if (behind) return behind;

  const since = Math.max(workload.since, runtime.podLostAt, runtime.revision.progressAt);
  // Counts alone bear no times, and a canary may rest between its steps. Both are left to the controller's deadline.
  const wait = (stage: Stage, limitMs: number): Obstacle => ({
    stage,
    reason: 'ROLLOUT_STALLED',
    since,
    showsAt: null,
    limitMs: counts || unfinished ? null : limitMs + minReadyMs,
  });
  const readiness = wait('READINESS', deadlines.readiness);
  if (counts && current.ready < current.total) return { ...readiness, reason: 'PODS_NOT_READY', showsAt: 0 };
  const leaving = current.total < wanted ? firstByName(census.leaving) : undefined;
  if (leaving?.stopBy !== undefined) {
    // The wait for a replacement begins when the pod must have stopped.
    const from = Math.max(since, leaving.stopBy);
    const rawText = `Pod ${leaving.pod.name} is still terminating`;
    const stuck = {
      reason: 'POD_STUCK_TERMINATING',
      since: from,
      showsAt: from + deadlines.grace,
      rawText,
    } as const;
    return { ...wait(current.total === 0 ? 'APPLY' : 'READINESS', deadlines.apply), ...stuck };
  }
  if (current.total < wanted) return wait(current.total === 0 ? 'APPLY' : 'READINESS', deadlines.apply);
  return unfinished || old.total > 0 || (counts?.total ?? 0) > wanted ? readiness : undefined;
}
