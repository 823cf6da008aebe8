import type { Reason } from '../catalogue/reasons.js';
import type { Stage } from '../catalogue/vocabulary.js';
import type { Instant } from '../time.js';
import type { ThrownOut } from './thrown-out.js';

/** Something that stands between a revision and its proof. */
export interface Obstacle {
  stage: Stage;
  reason: Reason;
  since: Instant;
  /** When it counts as a fault. Null for a plain wait, which is named only once it times out. */
  showsAt: Instant | null;
  /** How long it may last without progress. Null when time alone never fails it. */
  limitMs: number | null;
  /** It fails the revision now, whatever the time. */
  fatal?: boolean;
  /** A pod that was ready no longer is. */
  lostReadiness?: boolean;
  rawText?: string | null;
  pod?: { uid: string; eventId: string };
}

/** A fault that was shown. Replacing or adding pods is not progress against it. */
export interface ShownFault {
  obstacle: Obstacle;
  failed: boolean;
}

/** What is remembered of the desired revision. */
export interface RevisionMemory {
  /** Whether any of it was seen live. */
  watched: boolean;
  /** A snapshot of it has come, and was not yet judged. Kubernetes' own record then stands in for its history. */
  unwatchedPast: boolean;
  wasRunning: boolean;
  /** Unlike `wasRunning`, this outlasts a stop. */
  hasRun?: boolean;
  /** No deadline counts from before this: the revision's start, or the last time that a new pod became ready. */
  progressAt: Instant;
  /** When it began, if that was seen live. */
  beganAt: Instant;
  /** The furthest stage in which it has waited without a fault. */
  reached: Stage;
  /** By what has the fault, such as the UID of a workload or route. */
  faults: Record<string, ShownFault>;
  /** Pods that their node threw out and that are gone. A StatefulSet or DaemonSet deletes them at once. */
  thrownOut?: ThrownOut[];
}

/** In order, by the keys of `RevisionMemory.faults`. Null forgets a fault, and a key that is absent keeps it. */
export type FaultChanges = [key: string, fault: ShownFault | null][];

export const newMemory = (beganAt: Instant, watched: boolean): RevisionMemory => ({
  watched,
  unwatchedPast: !watched,
  wasRunning: false,
  progressAt: beganAt,
  beganAt,
  reached: 'APPLY',
  faults: {},
});

export function withFaults(
  faults: RevisionMemory['faults'],
  changes: FaultChanges,
): RevisionMemory['faults'] {
  const kept: RevisionMemory['faults'] = {};
  for (const [key, fault] of new Map([...Object.entries(faults), ...changes])) if (fault) kept[key] = fault;
  return kept;
}
