import { isSameVersion, versionOf, type DriverJob, type Version } from '../drivers/driver-content.js';
import type { Values } from '../drivers/values.js';
import type { Revision } from '../revisions/revision.js';
import { findByName, type WorkloadTemplate } from '../revisions/workloads.js';
import { sameJson } from '../same-json.js';
import type { Attempt } from '../work/work.js';
import { desiredOf, revisionWork, workloadsOf, type DeploymentState, type DriverState } from './state.js';

/** A revision's version and parameters, which the next one starts from. */
export interface Deployed extends Version {
  parameters: Values;
  source: string | null;
  /** Its build has made no artifact yet. */
  needsBuild: boolean;
}

/** What a driver's revision is rendered for. A revision stands only if this has not changed since. */
export interface RenderBasis extends Pick<DriverState, 'installed' | 'data' | 'reaching'> {
  current: Deployed | null;
  /** The driver of what is there: empty for a deployment that has none, and null where there is nothing. */
  occupant: string | null;
  owned: boolean;
}

export function deployedBy(revision: Revision | undefined): Deployed | null {
  if (!revision?.driver) return null;
  const { driver, artifact, source, work } = revision;
  return {
    ...versionOf(driver),
    artifact: artifact ?? driver.artifact,
    parameters: driver.parameters,
    source,
    needsBuild: work.includes('BUILD') && artifact === null,
  };
}

export const driverRevision = ({ revisions, driver }: DeploymentState): Revision | undefined =>
  revisions.get(driver?.revision ?? 0);

export const appliedRevision = ({ revisions, applied }: DeploymentState): Revision | undefined =>
  revisions.get(applied ?? 0);

/** Of a driver, and since the last retirement. */
export function lastProvenRevision({ revisions, driver }: DeploymentState): Revision | undefined {
  return [...revisions.values()].findLast(
    (revision) =>
      revision.driver && revision.outcome === 'SUCCEEDED' && revision.number >= (driver?.since ?? 0),
  );
}

/** Whether a CandorDeployment decides its version and parameters. */
export const isOwned = ({ driver }: DeploymentState): boolean =>
  driver?.resource !== undefined && !driver.resource.released;

export function renderBasis(state: DeploymentState): RenderBasis {
  const { installed = null, data = null, reaching } = state.driver ?? {};
  const current = deployedBy(driverRevision(state));
  const desired = desiredOf(state);
  const occupant =
    !desired || state.retired || state.removed ? null : ((current ?? desired.driver)?.driver ?? '');
  return { current, installed, data, reaching, occupant, owned: isOwned(state) };
}

/** The driver's Jobs that come with a revision of this version. */
export function jobsFor(
  { installed, data, reaching }: RenderBasis,
  version: Version,
  restores: boolean,
): DriverJob[] {
  const setup: DriverJob[] = installed === version.driver ? [] : ['setup'];
  if (restores) return ['verify', ...setup, 'restore'];
  return setup.length === 0 && (reaching || !data || !isSameVersion(data, version)) ? ['upgrade'] : setup;
}

/** Whether the status speaks of the driver's revision, and not of a change that was made in the cluster. */
export function runsDriverRevision(state: DeploymentState): boolean {
  const [revision, desired] = [driverRevision(state), desiredOf(state)];
  if (revision?.outcome !== 'SUCCEEDED' || state.applied !== revision.number || state.unaccountedChange)
    return false;
  if (desired === revision) return true;
  if (desired?.origin !== 'DISCOVERED') return false;
  const own = [...revision.templates];
  const isOwn = (workload: WorkloadTemplate): boolean =>
    own.some((each) => each.templateHash === workload.templateHash && findByName([each], workload));
  let running = revision.templates;
  for (const later of state.revisions.values().filter(({ number }) => number > revision.number)) {
    if (isRestart(later) && running.every(isOwn)) own.push(...later.bindings);
    running = [...later.bindings, ...running.filter((each) => !findByName(later.bindings, each))];
  }
  return workloadsOf(state).every(isOwn);
}

/** `kubectl rollout restart` changes one annotation. An agent with no hash key names no field for that. */
const isRestart = ({ manager, rollbackOf, changedFields }: Revision): boolean =>
  manager === 'kubectl-rollout' &&
  rollbackOf === null &&
  changedFields.every((field) => field.includes('annotations'));

export const isRestore = (revision: Revision | undefined): boolean =>
  revision?.driver?.restoredFrom !== undefined && revision.rollbackOf === null;

export function operationUnderWay(state: DeploymentState): 'backup' | 'restore' | null {
  if (state.tasks?.some(({ backup }) => backup)) return 'backup';
  const desired = desiredOf(state);
  // One that failed can recover, and then runs its last steps.
  return isRestore(desired) && (desired?.outcome === null || revisionWork(state)) ? 'restore' : null;
}

/** Where the policy of its environment takes a failed revision now, if anywhere. */
export function automaticRollbackTarget(state: DeploymentState): Revision | undefined {
  const desired = desiredOf(state);
  if (!desired?.rollBackOnFailure || desired.outcome !== 'FAILED') return undefined;
  const failing = state.status?.phase === 'FAILED' || state.status?.phase === 'DEGRADED';
  const reachedCluster = state.applyStarted === desired.number;
  if (!failing || !reachedCluster || state.decisionOpen || state.retired || operationUnderWay(state))
    return undefined;
  const target = lastProvenRevision(state);
  if (!target) return undefined;
  for (let number = target.number + 1; number <= desired.number; number += 1) {
    const attempts = state.revisions.get(number)?.attempts;
    if (!attempts || mayHaveCompletedStep(attempts)) return undefined;
  }
  return target;
}

/** A step that was given up or superseded goes on running, so only a Job that was seen to fail did not complete. */
function mayHaveCompletedStep(attempts: Attempt[]): boolean {
  const last = new Map(
    attempts.filter(({ kind }) => kind === 'STEP').map((attempt) => [attempt.step, attempt]),
  );
  return last.values().some(({ outcome, unseen }) => outcome !== 'FAILED' || unseen);
}

/** Whether they agree in all that a CandorDeployment decides. */
export const isSameSpec = (one: Version & { parameters: Values }, other: Deployed): boolean =>
  isSameVersion(one, other) && sameJson(one.parameters, other.parameters);
