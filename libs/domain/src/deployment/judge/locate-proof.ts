import type { Phase } from '../../catalogue/vocabulary.js';
import type { WorkloadObservation } from '../../evidence/resource.js';
import { hasArrived } from '../../revisions/arrival.js';
import type { Revision } from '../../revisions/revision.js';
import type { RuntimeVerdict } from '../../rules/verdict.js';
import { blindSpotsOf } from '../../runtime/runtime.js';
import type { Instant } from '../../time.js';
import { type DeploymentState, revisionWork } from '../state.js';
import type { Progress } from './progress.js';
import { progressOfFailure, progressOfWork } from './work-progress.js';

export const isProven = (phase: Phase): boolean =>
  phase === 'RUNNING' || phase === 'SUCCEEDED' || phase === 'STOPPED';

export interface Evidence {
  revision: Revision;
  workloads: WorkloadObservation[];
  /** Null when the cluster holds nothing to judge. */
  verdict: RuntimeVerdict | null;
  now: Instant;
}

/** The rules, in order of precedence. The runtime's verdict counts only after everything before it is proven. */
export function locateProof(state: DeploymentState, evidence: Evidence): Progress {
  const { revision, workloads, verdict } = evidence;
  if (state.removed || state.retired) return leaving(state);
  if (revision.outcome === 'CANCELLED')
    return { phase: 'FAILED', stage: null, reason: 'CANCELLED', needsCluster: false };

  const work = revisionWork(state);
  if (work) return progressOfWork(work, work.kind === 'APPLY' && revision.work.includes('BUILD'));

  const arrived = verdict !== null && hasArrived(revision, workloads);
  const { failure } = state.rollout;
  if (failure && revision.outcome !== 'SUCCEEDED') {
    // An applier can finish and die before it says so. One that reported failure may have left a part out.
    const disproven = arrived && isProven(verdict.phase) && failure.cause !== 'REPORTED';
    if (!disproven) return progressOfFailure(failure);
  }

  const blind = verdict?.phase === 'UNKNOWN' && blindSpotsOf(state.runtime).length > 0;
  if (verdict && (arrived || blind)) return progressOfVerdict(verdict);
  return missing(state, evidence);
}

function progressOfVerdict({ phase, stage, reason, timedOut, failsAt, rawText }: RuntimeVerdict): Progress {
  return { phase, stage, reason, timedOut, failsAt, rawText, needsCluster: true };
}

/** A Job that is cleaned up after it completed has still succeeded. */
function leaving({ status, removed, retired }: DeploymentState): Progress {
  const completed = status?.phase === 'SUCCEEDED' && !retired;
  return { phase: completed ? 'SUCCEEDED' : 'DELETING', stage: null, reason: null, needsCluster: !removed };
}

function missing(state: DeploymentState, { revision, workloads, now }: Evidence): Progress {
  const absent = { stage: 'APPLY', reason: 'WORKLOAD_MISSING', needsCluster: true } as const;
  if (workloads.length === 0 && revision.bound) {
    const unwanted =
      state.applied === null && (revision.origin === 'DISCOVERED' || revision.outcome !== null);
    // Only the report of its last pod can take it off the lists, so with none left it would be leaving for ever.
    const podsRemain = state.runtime.pods.size > 0;
    if ((unwanted && podsRemain) || state.status?.phase === 'SUCCEEDED') return leaving(state);
  }
  if (revision.outcome === 'SUCCEEDED') return { ...absent, phase: 'DEGRADED' };

  const awaitedSince = state.rollout.awaitedSince ?? now;
  const failsAt = awaitedSince + state.deadlines.apply;
  if (state.runtimeClock >= failsAt) return { ...absent, phase: 'FAILED', timedOut: true, awaitedSince };

  const applied = revision.bound || revision.work.includes('APPLY');
  return {
    phase: applied
      ? 'APPLYING_RUNTIME_STATE'
      : revision.work.includes('BUILD')
        ? 'ARTIFACT_READY'
        : 'ACCEPTED',
    stage: 'APPLY',
    reason: null,
    needsCluster: state.rollout.overdue || (applied && state.observed),
    failsAt,
    awaitedSince,
  };
}
