import { pause, retryDelayMs } from '#timing/pause';
import type { CandorClient } from './client.js';
import { isTransient } from './errors.js';
import { holdLease, type WorkHandler, type WorkResult } from './lease.js';
import type { ClaimInput, Lease } from './types.js';

export { holdLease, LeaseLostError, WorkFailure } from './lease.js';
export type { WorkContext, WorkHandler, WorkProduct, WorkResult } from './lease.js';

const LONG_POLL_SECONDS = 30;
const EMPTY_CLAIM_PAUSE_MS = 200;

export interface WorkerOptions extends ClaimInput {
  /** Stops the worker: it claims no more, and aborts the handler that is running. */
  signal?: AbortSignal | undefined;
  onResult?: ((result: WorkResult, lease: Lease) => void) | undefined;
  /** Told of each failure that the worker rides out, such as a server restart. */
  onError?: ((error: unknown) => void) | undefined;
}

/** Claims and handles work, one item at a time, until `signal` aborts. Rejects if the server refuses a claim. */
export async function runWorker(
  client: CandorClient,
  options: WorkerOptions,
  handler: WorkHandler,
): Promise<void> {
  for (let lease; (lease = await nextLease(client, options));) {
    const result = await holdLease(client, lease, handler, options);
    options.onResult?.(result, lease);
  }
}

/** Waits for work, through server restarts. Null once `signal` aborts. */
export async function nextLease(client: CandorClient, options: WorkerOptions): Promise<Lease | null> {
  const { signal, onResult, onError, ...claim } = options;
  let failures = 0;
  while (!signal?.aborted) {
    try {
      const waitSeconds = claim.waitSeconds ?? LONG_POLL_SECONDS;
      const lease = await client.claimWork({ ...claim, waitSeconds }, { signal });
      if (lease) return lease;
      failures = 0;
      await pause(EMPTY_CLAIM_PAUSE_MS, signal);
    } catch (error) {
      if (signal?.aborted) break;
      if (!isTransient(error)) throw error;
      onError?.(error);
      await pause(retryDelayMs(++failures), signal);
    }
  }
  return null;
}
