import type { WorkloadObservation } from '../evidence/resource.js';
import { findByName, sameTemplate } from '../revisions/workloads.js';
import { type DeploymentState, workloadsOf } from './state.js';

export function isAccountedFor(state: DeploymentState, workload: WorkloadObservation): boolean {
  return sameTemplate(findByName(state.accounted, workload), workload);
}

/** Anyone who may edit a workload can write any number on it, which must not use up the deployment's numbers. */
const MAX_LOST_REVISIONS = 1000;

/** The highest number in the log or on a workload. The cluster is ahead only if the log has lost revisions. */
export function lastUsedRevision(state: DeploymentState): number {
  const inCluster = workloadsOf(state).map(({ declaredRevision = 0 }) => declaredRevision);
  const plausible = inCluster.filter((number) => number <= state.desiredRevision + MAX_LOST_REVISIONS);
  return Math.max(state.desiredRevision, ...plausible);
}
