import { judgeRuntime } from '../../rules/judge.js';
import { blindSpotsOf, type Remembered } from '../../runtime/runtime.js';
import type { Instant } from '../../time.js';
import { type DeploymentState, desiredOf, workloadsOf } from '../state.js';
import { type Evidence, locateProof } from './locate-proof.js';
import type { Progress } from './progress.js';

export interface Judgement {
  evidence: Evidence;
  progress: Progress;
  /** Null when the cluster holds nothing to judge. */
  remembered: Remembered | null;
}

/** Changes nothing. Null until the deployment has a revision. */
export function judgeDeployment(state: DeploymentState, now: Instant): Judgement | null {
  const revision = desiredOf(state);
  if (!revision) return null;
  const workloads = workloadsOf(state);
  const judgeable = workloads.length > 0 || blindSpotsOf(state.runtime).length > 0;
  const { verdict, remembered } = judgeable
    ? judgeRuntime(state.runtime, { now: state.runtimeClock, deadlines: state.deadlines })
    : { verdict: null, remembered: null };
  const evidence = { revision, workloads, verdict, now };
  return { evidence, progress: locateProof(state, evidence), remembered };
}
