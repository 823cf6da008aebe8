import type { WorkloadObservation } from '../observations/resource.js';
import type { BoundWorkload, WorkloadTemplate } from './facts.js';
import { type DeploymentState, workloadsOf } from './state.js';

type Named = Pick<WorkloadTemplate, 'kind' | 'name'>;

/** By kind and name, which outlive a UID when a workload is recreated. */
export function namesake<T extends Named>(among: T[], { kind, name }: Named): T | undefined {
  return among.find((candidate) => candidate.kind === kind && candidate.name === name);
}

export function sameTemplate(one: BoundWorkload | undefined, other: BoundWorkload): boolean {
  return one?.uid === other.uid && one.templateHash === other.templateHash;
}

export function isAccountedFor(state: DeploymentState, workload: WorkloadObservation): boolean {
  return sameTemplate(namesake(state.accounted, workload), workload);
}

/** A Job may be deleted once it is done, and an old one may linger beside a newer release. */
export const runsOnce = ({ kind }: Named): boolean => kind === 'Job';

export function boundWorkload(workload: WorkloadObservation): BoundWorkload {
  const { uid, kind, name, generation, templateHash, declaredRevision, declaredSource } = workload;
  const bound: BoundWorkload = { uid, kind, name, generation, templateHash };
  if (declaredRevision !== undefined) bound.declaredRevision = declaredRevision;
  if (declaredSource !== undefined) bound.declaredSource = declaredSource;
  return bound;
}

/** Anyone who may edit a workload can write any number on it, which must not use up the deployment's numbers. */
const MAX_LOST_REVISIONS = 1000;

/** The highest number in the log or on a workload. The cluster is ahead only if the log has lost revisions. */
export function lastUsedRevision(state: DeploymentState): number {
  const inCluster = workloadsOf(state).map(({ declaredRevision = 0 }) => declaredRevision);
  const plausible = inCluster.filter((number) => number <= state.desiredRevision + MAX_LOST_REVISIONS);
  return Math.max(state.desiredRevision, ...plausible);
}
