import { BACKUP_TASK, type BackupContent } from '../../drivers/backup.js';
import { versionOf, type DriverContent, type Version } from '../../drivers/driver-content.js';
import { isDeclaredAndUnderWay, type Idempotency } from '../../revisions/revision.js';
import { redact } from '../../text/redact.js';
import { queueWork, type WorkersAlive } from '../../work/queue.js';
import { appliedRevision } from '../driver-state.js';
import type { DeploymentFact } from '../facts.js';
import { desiredOf, revisionWork, type DeploymentState } from '../state.js';
import { conflict, requireDeployment, requireNoOperation } from './guards.js';

export interface BackupIntent {
  backup: BackupContent;
  /** The manifest of the driver's Job. */
  job: string;
  idempotency?: Idempotency;
}

/** The revision whose Job would make a backup now, and the version that the data is of. */
export function revisionToBackUp(state: DeploymentState): {
  number: number;
  content: DriverContent;
  data: Version;
} {
  requireDeployment(state);
  requireNoOperation(state);
  if (state.work.some(({ task }) => task === BACKUP_TASK))
    throw conflict('deploymentId', `a task of ${state.id} has the name ${BACKUP_TASK}`);
  if (isDeclaredAndUnderWay(desiredOf(state)) || revisionWork(state))
    throw conflict(
      'deploymentId',
      `revision ${state.desiredRevision} of ${state.id} is under way. Back it up once that has ended`,
      'OPERATION_UNDER_WAY',
    );
  const applied = appliedRevision(state);
  if (!applied?.driver || state.retired)
    throw conflict('deploymentId', `${state.id} runs no revision that a driver made`, 'NO_DRIVER');
  if (state.driver?.reaching)
    throw conflict(
      'deploymentId',
      `a Job may have changed the data of ${state.id}, so its version is not known. Retry, deploy or restore first`,
      'DATA_UNKNOWN',
    );
  const content = { ...applied.driver, artifact: applied.artifact ?? applied.driver.artifact };
  const data = state.driver?.data;
  return {
    number: applied.number,
    content,
    data: versionOf(data?.driver === content.driver ? data : content),
  };
}

export function decideBackup(
  state: DeploymentState,
  { backup, job, idempotency }: BackupIntent,
  workersAlive: WorkersAlive,
): DeploymentFact[] {
  if (revisionToBackUp(state).number !== backup.revision)
    throw conflict('deploymentId', `${state.id} got another revision meanwhile. Try again`);
  const ref = { revision: state.desiredRevision, task: BACKUP_TASK };
  return [
    { type: 'TaskRequested', data: { ...ref, images: [], idempotency, parameters: { job }, backup } },
    queueWork(
      { ...ref, kind: 'STEP', attempt: 1 },
      { retrySafe: true, deadlines: state.deadlines },
      workersAlive,
    ),
  ];
}

/** Why a backup that reported this location has failed, if it has. */
export function problemWithLocation(location: string | undefined): string | null {
  if (location === undefined)
    return 'The backup reported no location. Its Job must write one to /dev/termination-log.';
  return redact(location) === location ? null : 'The backup reported a location that holds a credential.';
}
