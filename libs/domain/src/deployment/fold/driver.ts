import { versionOf } from '../../drivers/driver-content.js';
import { hasFinished, type Revision } from '../../revisions/revision.js';
import type { Work } from '../../work/work.js';
import { appliedRevision, deployedBy, isOwned, isRestore } from '../driver-state.js';
import type { IntentRecorded } from '../facts.js';
import { desiredOf, type DeploymentState } from '../state.js';

/** Call it once the revision is opened. */
export function noteDriverIntent(state: DeploymentState, revision: Revision, { data }: IntentRecorded): void {
  if (data.driver) revision.driver = data.driver;
  if (data.rollBackOnFailure) revision.rollBackOnFailure = true;
  if (data.rollback?.automatic) revision.automaticRollback = true;
  if (data.driver) state.driver ??= { revision: null, installed: null, data: null, since: revision.number };
  const { driver } = state;
  if (!driver) return;
  // Until a restore is done, a later revision must not take the backup's version without its data.
  if (!isRestore(revision)) driver.revision = data.driver ? revision.number : null;
  if (data.resource) driver.resource = { ...data.resource };
  else if (driver.resource?.released) delete driver.resource;
}

const DATA_JOBS = ['setup', 'upgrade', 'restore'] as const;

/** `FAILED` is for a Job that was seen to fail. */
export function noteDriverWork(
  { driver }: DeploymentState,
  revision: Revision,
  { kind, step }: Work,
  what: 'CLAIMED' | 'SUCCEEDED' | 'FAILED',
): void {
  const deployed = deployedBy(revision);
  if (!driver || !deployed || kind === 'BUILD') return;
  const version = versionOf(deployed);
  const jobs = revision.rollbackOf === null ? (revision.driver?.jobs ?? {}) : {};
  const dataSteps = DATA_JOBS.flatMap((job) => jobs[job] ?? []);
  if (step !== undefined && dataSteps.includes(step)) {
    if (what === 'CLAIMED') driver.reaching = version;
    else delete driver.reaching;
    if (what === 'SUCCEEDED') driver.data = version;
  }
  if (what !== 'SUCCEEDED') return;
  // Where there is no such Job, the apply is what sets it up, or moves its data on.
  if (step === jobs.setup) driver.installed = version.driver;
  if (kind === 'APPLY' && dataSteps.length === 0 && revision.rollbackOf === null) driver.data = version;
  if (
    hasFinished(revision, 'APPLY') &&
    (jobs.restore === undefined || hasFinished(revision, 'STEP', jobs.restore))
  )
    driver.revision = revision.number;
}

/** A release that was called off must not come back with the next change of a parameter. A resource still wants it. */
export function noteDriverCancellation(state: DeploymentState): void {
  const applied = appliedRevision(state);
  if (state.driver?.revision === state.desiredRevision && applied?.driver && !isOwned(state))
    state.driver.revision = applied.number;
}

export function noteDriverRetirement(state: DeploymentState): void {
  if (!state.driver) return;
  const { data, resource } = state.driver;
  state.driver = {
    revision: null,
    installed: null,
    data,
    since: state.desiredRevision + 1,
    ...(resource && { resource: { ...resource, released: true } }),
  };
}

export function noteDriverRetry(state: DeploymentState): void {
  const desired = desiredOf(state);
  if (state.driver && desired?.driver && !isRestore(desired)) state.driver.revision = desired.number;
}
