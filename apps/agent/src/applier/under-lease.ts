import { splitDeploymentId } from '#domain/identifiers';
import { MINUTE_MS } from '#domain/time';
import { messageOf } from '#kubernetes/client/errors';
import type { Lease } from '#sdk/types';
import { LeaseLostError, WorkFailure } from '#sdk/worker';
import { retry } from '#timing/retry';
import { ApplyRefusal, Fenced } from './errors.js';
import type { RevisionContent } from './render.js';
import type { Workplace } from './workplace.js';

/** Shorter than the apply's deadline, so that the operator is told the cause instead of a timeout. */
const GIVE_UP_AFTER_MS = 2 * MINUTE_MS;

/** Tries again through failures that may pass, and turns the rest into the failure of the lease's work. */
export async function patiently<T>(
  { context: { logger } }: Workplace,
  { deploymentId }: Lease,
  leaseSignal: AbortSignal,
  attempt: (wasFenced: boolean) => Promise<T>,
): Promise<T> {
  const isFinal = (error: unknown): boolean => error instanceof LeaseLostError || leaseSignal.aborted;
  let fenced = false;
  try {
    return await retry(() => attempt(fenced), {
      signal: leaseSignal,
      maxRetryTime: GIVE_UP_AFTER_MS,
      shouldRetry: ({ error }) => !(error instanceof ApplyRefusal || isFinal(error)),
      onFailedAttempt: ({ error }) => {
        fenced ||= error instanceof Fenced;
        logger.debug({ deploymentId, err: error }, 'an apply failed');
      },
    });
  } catch (error) {
    if (error instanceof ApplyRefusal) throw new WorkFailure(error.message, { owner: error.owner });
    throw isFinal(error) ? error : new WorkFailure(messageOf(error), { owner: 'PLATFORM' });
  }
}

export function requireCovered(place: Workplace, { deploymentId }: Lease): void {
  if (place.covers(deploymentId)) return;
  const { namespace } = splitDeploymentId(deploymentId);
  throw new ApplyRefusal('PLATFORM', `This cluster's applier is not set up for the namespace ${namespace}.`);
}

/** Also makes its namespace, where that is allowed, as not even a dry run works without one. */
export async function contentOf(place: Workplace, lease: Lease): Promise<RevisionContent> {
  const { deploymentId, revision } = lease;
  requireCovered(place, lease);
  const content = await place.server.content(deploymentId, revision);
  if (!content) throw new ApplyRefusal('USER', 'The revision has no manifests, or they are no longer kept.');
  if (place.settings.createNamespaces)
    await place.api.ensureNamespace(splitDeploymentId(deploymentId).namespace);
  return content;
}

export async function confirmLease({ context: { client, signal } }: Workplace, lease: Lease): Promise<void> {
  const receipt = await client.renewLease(lease.token, { signal });
  if (!receipt.accepted) throw new LeaseLostError(receipt.rejection ?? 'STALE_LEASE');
}
