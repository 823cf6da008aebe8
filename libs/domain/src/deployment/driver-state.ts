import { isSameVersion, versionOf, type DriverJob, type Version } from '../drivers/driver-content.js';
import type { Values } from '../drivers/values.js';
import type { Revision } from '../revisions/revision.js';
import type { Attempt } from '../work/work.js';
import { desiredOf, revisionWork, workloadsOf, type DeploymentState } from './state.js';

/** A revision's version and parameters, which the next one starts from. */
export interface Deployed extends Version {
  parameters: Values;
  source: string | null;
  /** Its build has made no artifact yet. */
  needsBuild: boolean;
}

/** What a driver's revision is rendered for. A revision stands only if this has not changed since. */
export interface RenderBasis {
  current: Deployed | null;
  installed: boolean;
  /** Of the last revision that was proven, and of the one that is applied. */
  earlier: Version[];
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
  return {
    current: deployedBy(driverRevision(state)),
    installed: state.driver?.installed ?? false,
    earlier: [lastProvenRevision(state), appliedRevision(state)]
      .flatMap((each) => deployedBy(each) ?? [])
      .map(versionOf),
    owned: isOwned(state),
  };
}

/** The driver's Jobs that come with a revision of this version. */
export function jobsFor(
  { installed, earlier }: RenderBasis,
  version: Version,
  restores: boolean,
): DriverJob[] {
  const setup = installed ? [] : (['setup'] as const);
  if (restores) return ['verify', ...setup, 'restore'];
  return installed && earlier.some((each) => !isSameVersion(each, version)) ? ['upgrade'] : [...setup];
}

/** Whether the status speaks of the driver's revision. It still does after a restart or a repair, which keep the images. */
export function runsDriverRevision(state: DeploymentState): boolean {
  const [revision, desired] = [driverRevision(state), desiredOf(state)];
  if (revision?.outcome !== 'SUCCEEDED' || state.applied !== revision.number || state.unaccountedChange)
    return false;
  if (desired === revision) return true;
  const own = [...revision.images, ...(revision.otherImages ?? [])];
  return (
    desired?.origin === 'DISCOVERED' &&
    workloadsOf(state).every(({ images }) => images.every((image) => own.includes(image)))
  );
}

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

/** A step that was given up or superseded goes on running, so only a reported failure shows that it did not complete. */
function mayHaveCompletedStep(attempts: Attempt[]): boolean {
  const lastOutcomes = new Map(
    attempts.filter(({ kind }) => kind === 'STEP').map(({ step, outcome }) => [step, outcome]),
  );
  return lastOutcomes.values().some((outcome) => outcome !== 'FAILED');
}
