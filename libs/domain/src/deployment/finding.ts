import type { Phase, Stage } from '../status/vocabulary.js';
import type { Instant } from '../time.js';
import type { Work, WorkFailure } from '../work/work.js';

/** Where proof for the desired revision stopped, and on whose word. */
export interface Finding {
  phase: Phase;
  stage: Stage | null;
  reason: string | null;
  /** Whether it rests on the agent's evidence. */
  needsCluster: boolean;
  timedOut?: boolean;
  failsAt?: Instant | null;
  rawText?: string | null;
  work?: Work;
  failure?: WorkFailure;
}
