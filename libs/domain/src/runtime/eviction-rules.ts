import type { ReplicasControl } from '../observations/resource.js';
import type { Finding } from './finding.js';
import { judgeObstacle, type Obstacle } from './obstacle.js';
import type { Subject } from './pod-faults.js';
import { describePod } from './raw-text.js';
import { STABLE_RUN_MS, type TrackedPod } from './tracked-pod.js';

/** One pod that its node throws out is an accident, which its replacement mends. */
const PODS_IN_A_PATTERN = 2;
/** These end a pod for a cause that says nothing of the next one. */
const PASSING_WORDS = ['Evicted', 'Terminated', 'Shutdown', 'NodeShutdown', 'Preempting'];

const bornAt = ({ pod }: TrackedPod): number => pod.createdAt ?? 0;

/** Each such pod is replaced at once by a faultless one, so only the dead show that there is a loop. */
export function podsThrownOut(
  { workload, census, context }: Subject,
  { wanted }: ReplicasControl,
): Finding | undefined {
  if (census.current.settled >= wanted) return undefined;
  const { runtime, clock, deadlines } = context;
  const dead = runtime.pods
    .ended()
    .filter(
      ({ pod }) => pod.workloadUid === workload.resource.uid && pod.templateKey === workload.templateKey,
    );
  const evicted = dead.filter(
    (each) => each.pod.ended?.word === 'Evicted' && !clock.hasPassed(bornAt(each) + STABLE_RUN_MS),
  );
  const refused = dead.filter(
    (each) =>
      !PASSING_WORDS.includes(each.pod.ended?.word ?? '') && bornAt(each) >= runtime.revision.progressAt,
  );
  const fatal = evicted.length >= deadlines.restarts;
  const obstacle =
    pattern(evicted, { stage: 'STARTUP', reason: 'EVICTED', limitMs: null, fatal }) ??
    pattern(refused, { stage: 'SCHEDULING', reason: 'REFUSED_BY_NODE', limitMs: deadlines.scheduling });
  return obstacle && judgeObstacle(obstacle, context);
}

function pattern(pods: TrackedPod[], kind: Omit<Obstacle, 'since' | 'showsAt'>): Obstacle | undefined {
  if (pods.length < PODS_IN_A_PATTERN) return undefined;
  const first = pods.reduce((a, b) =>
    (bornAt(a) - bornAt(b) || (a.pod.uid < b.pod.uid ? -1 : 1)) < 0 ? a : b,
  );
  const evidence = { rawText: describePod(first.pod), pod: { uid: first.pod.uid, eventId: first.eventId } };
  return { ...kind, since: bornAt(first), showsAt: 0, ...evidence };
}
