import { SECOND_MS } from '#domain/time';
import type { Host } from '#host/host';
import { pause } from '#timing/pause';
import { repeatWarning } from './repeat-warning.js';

/** Work that one projector does at a time. It runs until `signal` aborts, which it does when the lease is lost. */
export type Duty = (host: Host, signal: AbortSignal, leaseToken: number) => Promise<void>;

const FIRST_PAUSE_MS = 50;
const MAX_PAUSE_MS = 2 * SECOND_MS;

/** Starts a duty again whenever it fails, so that it recovers unaided from a database that was away. */
export async function supervise(
  duty: Duty,
  host: Host,
  signal: AbortSignal,
  leaseToken: number,
): Promise<void> {
  let pauseMs = FIRST_PAUSE_MS;
  const warn = repeatWarning(host.logger, 'A duty of the projector stopped, and starts again', {
    duty: duty.name,
  });
  while (!signal.aborted) {
    const startedAt = performance.now();
    try {
      return await duty(host, signal, leaseToken);
    } catch (err) {
      if (signal.aborted) return;
      warn(err);
    }
    pauseMs =
      performance.now() - startedAt > MAX_PAUSE_MS ? FIRST_PAUSE_MS : Math.min(pauseMs * 2, MAX_PAUSE_MS);
    await pause(pauseMs, signal);
  }
}
