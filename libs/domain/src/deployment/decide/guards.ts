import { BACKUP_TASK } from '../../drivers/backup.js';
import type { Version } from '../../drivers/driver-content.js';
import type { Values } from '../../drivers/values.js';
import { CandorError } from '../../errors.js';
import { splitDeploymentId } from '../../identifiers.js';
import { isOwned, operationUnderWay } from '../driver-state.js';
import type { DeploymentState } from '../state.js';

export function conflict(field: string, problem: string, reason?: string): CandorError {
  return new CandorError('CONFLICT', `${field}: ${problem}`, { field, ...(reason && { reason }) });
}

export function requireDeployment(state: DeploymentState): void {
  if (state.desiredRevision > 0) return;
  throw new CandorError('NOT_FOUND', `deploymentId: ${state.id} is not known`, { field: 'deploymentId' });
}

export function requireRevision(
  { id, desiredRevision }: DeploymentState,
  expected: number | undefined,
): void {
  if (expected === undefined || expected === desiredRevision) return;
  const actual = desiredRevision === 0 ? 'has no revision yet' : `is at revision ${desiredRevision}`;
  throw conflict('expectedRevision', `${id} ${actual}, but ${expected} was expected`);
}

/** A migration beside a backup or a restore would leave data of no known version. */
export function requireNoOperation(state: DeploymentState): void {
  const operation = operationUnderWay(state);
  if (!operation) return;
  const cancel = `candor cancel ${state.id}${operation === 'backup' ? ` --task ${BACKUP_TASK}` : ''}`;
  throw conflict(
    'deploymentId',
    `a ${operation} of ${state.id} is under way. Wait for its end, or run: ${cancel}`,
    'OPERATION_UNDER_WAY',
  );
}

/** `edit` says what to do to the resource instead. */
export function ownedByResource(id: string, edit: string): CandorError {
  const { namespace, name } = splitDeploymentId(id);
  return conflict(
    'deploymentId',
    `${id} belongs to the CandorDeployment ${namespace}/${name}. ${edit}`,
    'OWNED_BY_RESOURCE',
  );
}

export function requireUnowned(state: DeploymentState, edit: string): void {
  if (isOwned(state)) throw ownedByResource(state.id, edit);
}

export function editOfResource(
  { driver, driverVersion, appVersion, artifact }: Version,
  parameters?: Values,
): string {
  const spec = { driver, driverVersion, appVersion, artifact: artifact ?? undefined, parameters };
  return `Set this in its spec instead: ${JSON.stringify(spec)}`;
}
