import { CandorError } from '../errors.js';
import type { ClusterFreshness } from '../freshness/freshness.js';
import { present } from '../freshness/present.js';
import { formatDuration } from '../time.js';
import { deployedBy, driverRevision, runsDriverRevision, type Deployed } from './driver-state.js';
import type { DeploymentState } from './state.js';

export interface Soak {
  /** How long it must have been proven. */
  ms: number;
  /** Whether its cluster's evidence was stale at any time in that period. */
  hadGap: boolean;
}

/** What is proven to run now, or else a refusal that says why nothing is. */
export function provenForPromotion(
  state: DeploymentState,
  freshness: ClusterFreshness,
  soak: Soak,
): Deployed & { revision: number } {
  const refusal = (reason: string, problem: string): CandorError =>
    new CandorError('CONFLICT', `from: ${state.id} ${problem}`, { field: 'from', reason });
  if (!state.status || state.removed)
    throw new CandorError('NOT_FOUND', `from: ${state.id} is not known`, { field: 'from' });
  const revision = driverRevision(state);
  const deployed = deployedBy(revision);
  if (!revision || !deployed) throw refusal('NO_DRIVER', 'has no driver, so it has no version to promote');
  const { phase, reason, since } = present(state.status, freshness);
  if (phase !== 'RUNNING')
    throw refusal(
      'NOT_PROVEN',
      `is ${phase}${reason ? ` (${reason})` : ''}. Only what is proven RUNNING now is promoted`,
    );
  if (!runsDriverRevision(state))
    throw refusal(
      'NOT_PROVEN',
      `runs something other than revision ${revision.number}, the last of its driver`,
    );
  const provenMs = freshness.now - since;
  if (soak.ms > 0 && provenMs < soak.ms)
    throw refusal(
      'NOT_SOAKED',
      `has been RUNNING for ${formatDuration(provenMs)} of ${formatDuration(soak.ms)}`,
    );
  if (soak.hadGap) throw refusal('NOT_SOAKED', `was UNKNOWN for part of the last ${formatDuration(soak.ms)}`);
  return { ...deployed, revision: revision.number };
}
