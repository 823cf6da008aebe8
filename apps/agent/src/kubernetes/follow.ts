import { pause, retryDelayMs } from '#sdk/pause';
import type { Collection } from './collection.js';
import { hasStatus } from './errors.js';

export const PROBE_TIMEOUT_MS = 5000;
/** The time that we allow a change to travel from the cluster's database into a watch. */
const TRANSIT_MS = 250;
const ON_TIME_WITHIN_MS = 1000;
const TIMER_ERROR_MS = 50;

export interface FollowOptions {
  signal: AbortSignal;
  /** How long one watch lasts. It is read anew for each. */
  roundMs: () => number;
  /** Lists at this interval, and never watches. */
  pollMs?: number;
  /** Every change up to this instant, by `performance.now()`, has reached the sink. */
  onProof?: (at: number) => void;
  /** Following goes on after a pause, unless this throws. */
  onFailure: (error: unknown, failuresInARow: number) => void;
}

/** Lists, then watches in short rounds, until the signal aborts. Each round that ends on time is a proof. */
export async function follow(collection: Collection, options: FollowOptions): Promise<void> {
  const { signal, roundMs } = options;
  let failures = 0;
  let expiries = 0;
  while (!signal.aborted) {
    try {
      if (failures > 0 && collection.version !== null) await collection.probe(PROBE_TIMEOUT_MS, signal);
      if (collection.version === null || options.pollMs) await listOnce(collection, options);
      else {
        await watchOnce(collection, options);
        expiries = 0;
      }
      failures = 0;
    } catch (error) {
      if (signal.aborted) return;
      // An expired version is routine, and its cure is a new list.
      const expired = hasStatus(error, 410);
      if (expired || hasStatus(error, 404, 504)) collection.version = null;
      if (!expired) options.onFailure(error, ++failures);
      await pause(Math.min(retryDelayMs(expired ? ++expiries : failures), roundMs()), signal);
    }
  }
}

async function listOnce(collection: Collection, { signal, roundMs, pollMs, onProof }: FollowOptions) {
  const startedAt = performance.now();
  await collection.list(signal);
  onProof?.(startedAt);
  // A list without a version cannot be watched from, so it is polled.
  const intervalMs = pollMs ?? (collection.version === null ? roundMs() : 0);
  if (intervalMs > 0) await pause(intervalMs - (performance.now() % intervalMs), signal);
}

async function watchOnce(collection: Collection, { signal, roundMs, onProof }: FollowOptions) {
  const startedAt = performance.now();
  const seconds = secondsToRoundEnd(startedAt, roundMs());
  try {
    await collection.watch(seconds, signal);
  } catch (error) {
    if (!hasStatus(error, 403, 405)) throw error;
    // What may be listed but not watched is polled. If the list is refused too, that error tells.
    collection.version = null;
    return pause(roundMs() / 2, signal);
  }
  const provenAt = provenBy({ startedAt, dueAt: startedAt + seconds * 1000, endedAt: performance.now() });
  if (provenAt === null || collection.version === null) throw new Error('the watch was cut short');
  onProof?.(provenAt);
}

/** All watches end together, so that the oldest of their proofs is young when the view is confirmed. */
export function secondsToRoundEnd(now: number, roundMs: number): number {
  const end = Math.ceil((now + roundMs / 2) / roundMs) * roundMs;
  return Math.max(1, Math.round((end - now) / 1000));
}

/**
 * The server cuts off a watcher that falls behind, so an early end proves nothing. A late end means that
 * events were queued on the way to us, so the server may have had more of them when its time was up.
 */
export function provenBy(watch: { startedAt: number; dueAt: number; endedAt: number }): number | null {
  const lateMs = watch.endedAt - watch.dueAt;
  if (lateMs < -TIMER_ERROR_MS) return null;
  return lateMs <= ON_TIME_WITHIN_MS ? watch.dueAt - TRANSIT_MS : watch.startedAt;
}
