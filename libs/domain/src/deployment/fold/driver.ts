import type { Revision } from '../../revisions/revision.js';
import type { Work } from '../../work/work.js';
import { isRestore } from '../driver-state.js';
import type { IntentRecorded } from '../facts.js';
import type { DeploymentState } from '../state.js';

/** Call it once the revision is opened. */
export function noteDriverIntent(state: DeploymentState, revision: Revision, { data }: IntentRecorded): void {
  if (data.driver) revision.driver = data.driver;
  if (data.rollBackOnFailure) revision.rollBackOnFailure = true;
  if (data.rollback?.automatic) revision.automaticRollback = true;
  if (data.driver) state.driver ??= { revision: null, installed: false, since: revision.number };
  const { driver } = state;
  if (!driver) return;
  // Until a restore is applied, a later revision must not take the backup's version without its data.
  if (!isRestore(revision) || driver.revision === null)
    driver.revision = data.driver ? revision.number : null;
  if (data.resource) driver.resource = { ...data.resource };
  else if (driver.resource?.released) delete driver.resource;
}

export function noteDriverWork({ driver }: DeploymentState, revision: Revision, { kind, step }: Work): void {
  if (!driver || !revision.driver || kind === 'BUILD') return;
  if (kind === 'APPLY') driver.revision = revision.number;
  // With no such step, the apply is what sets it up.
  if (step === revision.driver.setupStep) driver.installed = true;
}

export function noteDriverRetirement(state: DeploymentState): void {
  if (!state.driver) return;
  const { resource } = state.driver;
  state.driver = {
    revision: null,
    installed: false,
    since: state.desiredRevision + 1,
    ...(resource && { resource: { ...resource, released: true } }),
  };
}
