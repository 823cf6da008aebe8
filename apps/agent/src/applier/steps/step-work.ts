import { MINUTE_MS, SECOND_MS } from '#domain/time';
import { CandorApiError } from '#sdk/errors';
import type { WorkProduct } from '#sdk/lease';
import type { Lease } from '#sdk/types';
import { holdLease, LeaseLostError, nextLease, WorkFailure } from '#sdk/worker';
import { pause } from '#timing/pause';
import { retry } from '#timing/retry';
import { contentOf, patiently, requireCovered } from '../under-lease.js';
import type { Workplace } from '../workplace.js';
import { backupStep, locationOf } from './backup-job.js';
import { startStep } from './start-step.js';
import { StepWatch } from './step-watch.js';

const POLL_MS = SECOND_MS;
/** The deletion is refused if the Job changes meanwhile, as a new one does. */
const ABANDON_RETRIES = 3;
const OLD_SERVER_PAUSE_MS = MINUTE_MS;

/** Claims this cluster's `STEP` work until the agent stops. Steps mostly wait, so all run at once. */
export async function claimStepWork(place: Workplace, worker: string): Promise<void> {
  const { client, cluster, logger, signal } = place.context;
  const onError = (err: unknown): void => logger.debug({ err }, 'the applier cannot reach the server');
  const claim = {
    kind: 'STEP',
    worker,
    cluster,
    leaseSeconds: place.settings.leaseSeconds,
    signal,
    onError,
  } as const;
  const running = new Set<Promise<unknown>>();

  while (!signal.aborted) {
    const lease = await nextLease(client, claim).catch(async (error: unknown) => {
      // A server of 0.1.0 has no steps, and may be upgraded at any time.
      if (!(error instanceof CandorApiError) || error.code !== 'BAD_USER_INPUT') throw error;
      await pause(OLD_SERVER_PAUSE_MS, signal);
    });
    if (!lease) continue;
    const { deploymentId, revision } = lease;
    const step = lease.step ?? lease.task;
    const run = holdLease(client, lease, (_, held) => runStep(place, lease, held.signal), { signal, onError })
      .then(
        ({ outcome }) => logger.info({ deploymentId, revision, step, outcome }, 'a step has ended'),
        onError,
      )
      .finally(() => running.delete(run));
    running.add(run);
  }
  await Promise.all(running);
}

async function runStep(place: Workplace, lease: Lease, signal: AbortSignal): Promise<WorkProduct> {
  const until = async <T>(attempt: () => Promise<T | null>): Promise<T> => {
    for (;;) {
      const done = await patiently(place, lease, signal, attempt);
      if (done !== null) return done;
      await pause(POLL_MS, signal);
    }
  };
  const isBackup = lease.task !== null;
  const { name, content } = await patiently(place, lease, signal, async () => {
    requireCovered(place, lease);
    return isBackup ? backupStep(lease) : { name: lease.step ?? '', content: await contentOf(place, lease) };
  });
  // The inventory is held only to start it, so that repair goes on while it runs.
  const job = await until(() =>
    place.withInventory(lease.deploymentId, (held) =>
      startStep(place, held, { ...lease, step: name }, content),
    ),
  );
  const watch = new StepWatch(place, job);
  const { failure, unseen } = await until(() => watch.look()).catch(async (error: unknown) => {
    // A lease that merely ran out passes to an applier that follows the same Job.
    if (signal.reason instanceof LeaseLostError && signal.reason.reason !== 'EXPIRED')
      await retry(() => watch.abandon(), { retries: ABANDON_RETRIES });
    throw error;
  });
  if (failure)
    throw new WorkFailure(`${isBackup ? 'The Job' : 'Step'} ${name} ${failure}`, {
      owner: unseen ? 'PLATFORM' : 'USER',
    });
  return isBackup
    ? { artifact: await patiently(place, lease, signal, () => locationOf(place.api, job)) }
    : {};
}
