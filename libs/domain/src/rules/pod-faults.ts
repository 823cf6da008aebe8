import { STAGES } from '../catalogue/vocabulary.js';
import type { Obstacle, ShownFault } from '../runtime/memory.js';
import { isExitReason, isFinished, specificity } from '../runtime/pod-cause.js';
import { describePod } from '../runtime/raw-text.js';
import type { TrackedPod } from '../runtime/tracked-pod.js';
import type { TrackedWorkload } from '../runtime/tracked-resource.js';
import type { Census } from './census.js';
import type { Context } from './context.js';
import { type Finding, finding, forgetting, type Outcome, showing } from './finding.js';
import { failsAt, isFault, judgeObstacle } from './obstacle.js';

/** What every workload rule is given. */
export interface Subject {
  workload: TrackedWorkload;
  census: Census;
  context: Context;
}

const stageIndex = ({ stage }: Obstacle): number => STAGES.indexOf(stage);
const byUid = (a: Obstacle, b: Obstacle): number => ((a.pod?.uid ?? '') < (b.pod?.uid ?? '') ? -1 : 1);

function firstBy<T>(items: T[], compare: (a: T, b: T) => number): T | undefined {
  return items.length === 0
    ? undefined
    : items.reduce((best, item) => (compare(item, best) < 0 ? item : best));
}

/** The wait of the pod that is furthest behind. */
export function laggard(obstacles: Obstacle[]): Obstacle | undefined {
  return firstBy(obstacles, (a, b) => stageIndex(a) - stageIndex(b) || a.since - b.since || byUid(a, b));
}

function worstFault(obstacles: Obstacle[], context: Context): Obstacle | undefined {
  const failed = (obstacle: Obstacle): number =>
    Number(obstacle.fatal === true || context.clock.hasPassed(failsAt(obstacle, context)));
  return firstBy(
    obstacles.filter((obstacle) => isFault(obstacle, context)),
    (a, b) =>
      failed(b) - failed(a) ||
      specificity(b.reason) - specificity(a.reason) ||
      a.since - b.since ||
      byUid(a, b),
  );
}

/** The worst fault among the current pods, kept steady while pods are replaced. */
export function podFault({ workload, census, context }: Subject, shown: ShownFault | undefined): Outcome {
  const { uid } = workload.resource;
  // A short loss of readiness can be waited out while another pod is ready, and no longer.
  const shownAtOnce = (each: Obstacle): Obstacle => (each.lostReadiness ? { ...each, showsAt: 0 } : each);
  const seen = worstFault(
    census.current.ready > 0 ? census.obstacles : census.obstacles.map(shownAtOnce),
    context,
  );
  const obstacle = seen ? continued(described(seen, context), shown) : outlasting(shown, census, context);
  return obstacle ? showing(uid, obstacle, judgeObstacle(obstacle, context)) : forgetting(uid);
}

export const shownFault = ({ workload, context }: Subject): ShownFault | undefined =>
  context.runtime.revision.faults[workload.resource.uid];

function described(obstacle: Obstacle, { runtime }: Context): Obstacle {
  const tracked = obstacle.pod && runtime.pods.get(obstacle.pod.uid);
  return { ...obstacle, rawText: tracked ? describePod(tracked.pod) : null };
}

function continued(seen: Obstacle, shown: ShownFault | undefined): Obstacle {
  if (!shown) return seen;
  const before = shown.obstacle;
  if (isExitReason(before.reason) && isExitReason(seen.reason)) {
    const reason = specificity(before.reason) > specificity(seen.reason) ? before.reason : seen.reason;
    return { ...seen, reason, fatal: seen.fatal === true || shown.failed };
  }
  if (before.reason !== seen.reason) return seen;
  return {
    ...seen,
    since: Math.min(before.since, seen.since),
    rawText: seen.rawText ?? before.rawText ?? null,
  };
}

/** A fault whose pod is gone stands until the pods that take its place have got further than it did. */
function outlasting(shown: ShownFault | undefined, census: Census, context: Context): Obstacle | undefined {
  if (!shown) return undefined;
  const { obstacle } = shown;
  const culprit = obstacle.pod && context.runtime.pods.get(obstacle.pod.uid)?.pod;
  if (culprit && !culprit.terminating && !isFinished(culprit)) return undefined;
  const { total, settled } = census.current;
  if (total === 0 || (isExitReason(obstacle.reason) && settled < total)) return obstacle;
  const behind = laggard(census.obstacles);
  return behind && stageIndex(behind) <= stageIndex(obstacle) ? obstacle : undefined;
}

export function lostNode(pods: TrackedPod[]): Finding | undefined {
  const first = firstBy(pods, (a, b) => (a.pod.uid < b.pod.uid ? -1 : 1));
  if (!first) return undefined;
  const evidence = { rawText: describePod(first.pod), eventId: first.eventId };
  return finding('UNKNOWN', { stage: 'OBSERVATION', reason: 'NODE_UNREACHABLE', ...evidence });
}
