import type { ResourceGeneration } from '../../drivers/driver-content.js';
import type { Idempotency } from '../../revisions/revision.js';
import { isOwned } from '../driver-state.js';
import type { DeploymentFact } from '../facts.js';
import type { DeploymentState } from '../state.js';
import { decideRetirement } from './actions.js';
import { conflict, requireNoOperation, requireRevision } from './guards.js';
import { findRepeat } from './intent.js';

export interface DriverRequest {
  expectedRevision?: number;
  idempotency?: Idempotency;
  resource?: ResourceGeneration;
  /** The revision that the resource's controller last read. */
  seenRevision?: number;
}

/** Refuses what would not stand whatever is rendered. Gives the revision that this very request got before. */
export function admitDriverRequest(state: DeploymentState, request: DriverRequest): number | null {
  const earlier = request.resource
    ? findGeneration(state, request.resource, request.seenRevision)
    : findRepeat(state, request.idempotency);
  if (earlier !== null) return earlier;
  requireRevision(state, request.expectedRevision);
  requireNoOperation(state);
  if (request.resource && !isOwned(state) && state.desiredRevision > 0 && !state.retired && !state.removed)
    throw conflict(
      'deploymentId',
      `${state.id} was deployed by other means. Retire it first, or give the resource another name`,
      'NOT_OWNED',
    );
  return null;
}

/** An earlier generation is a late request, unless its sender knows of the later one: the cluster was then restored. */
function findGeneration(
  { driver, desiredRevision }: DeploymentState,
  wanted: ResourceGeneration,
  seenRevision?: number,
): number | null {
  const known = driver?.resource;
  if (known?.uid !== wanted.uid || wanted.generation > known.generation) return null;
  const same = wanted.generation === known.generation && wanted.specHash === known.specHash;
  return same || seenRevision !== desiredRevision ? desiredRevision : null;
}

/** Does nothing to a deployment that no resource owns. Gives whether the resource may go. */
export function decideRelease(state: DeploymentState): { facts: DeploymentFact[]; result: boolean } {
  if (!isOwned(state))
    return { facts: [], result: !state.driver?.resource || !state.retired || state.removed };
  return { facts: decideRetirement(state, { why: 'Its CandorDeployment was deleted' }).facts, result: false };
}
