import type { Reason } from '../catalogue/reasons.js';
import type { Phase, Stage } from '../catalogue/vocabulary.js';
import type { FaultChanges, Obstacle } from '../runtime/memory.js';
import type { Instant } from '../time.js';

/** What one rule concluded. */
export interface Finding {
  phase: Phase;
  stage: Stage | null;
  reason: Reason | null;
  timedOut: boolean;
  failsAt: Instant | null;
  rawText: string | null;
  /** The event of a pod or blind spot that it rests on. */
  eventId: string | null;
}

/** What a rule returns: its finding, if it has one, and what is to be remembered. */
export interface Outcome {
  finding?: Finding;
  faults?: FaultChanges;
}

export interface Conclusion extends Outcome {
  finding: Finding;
}

/** For a fault that is shown, and so must stay steady while pods are replaced. */
export const showing = (key: string, obstacle: Obstacle, finding: Finding): Conclusion => ({
  finding,
  faults: [[key, { obstacle, failed: finding.phase === 'FAILED' }]],
});

export const forgetting = (key: string): Outcome => ({ faults: [[key, null]] });

export const orElse = (outcome: Outcome, otherwise: () => Finding): Conclusion => ({
  ...outcome,
  finding: outcome.finding ?? otherwise(),
});

export function finding(phase: Phase, rest: Partial<Finding> = {}): Finding {
  return {
    phase,
    stage: null,
    reason: null,
    timedOut: false,
    failsAt: null,
    rawText: null,
    eventId: null,
    ...rest,
  };
}

export const isReady = ({ phase }: Pick<Finding, 'phase'>): boolean =>
  phase === 'RUNNING' || phase === 'SUCCEEDED';

/** Worst first. A part that is stopped or done says less about the whole than one that runs. */
const SEVERITY: Phase[] = [
  'FAILED',
  'DEGRADED',
  'UNKNOWN',
  'APPLYING_RUNTIME_STATE',
  'STARTING',
  'PAUSED',
  'RUNNING',
  'STOPPED',
  'SUCCEEDED',
  'DELETING',
];

function severity({ phase, reason }: Finding): number {
  const namesFault = phase === 'STARTING' && reason !== null;
  return namesFault ? SEVERITY.indexOf('UNKNOWN') + 0.5 : SEVERITY.indexOf(phase);
}

/** The first of the worst. */
export function worstFinding(first: Finding, others: Finding[]): Finding {
  return others.reduce((worst, other) => (severity(other) < severity(worst) ? other : worst), first);
}
