import { setTimeout as sleep } from 'node:timers/promises';

/** Ends early, and quietly, when the signal aborts. */
export async function pause(ms: number, signal: AbortSignal): Promise<void> {
  await sleep(Math.max(0, ms), undefined, { signal }).catch(() => undefined);
}

const FIRST_RETRY_MS = 100;

/** Doubles with each failure, with jitter so that a fleet of agents does not return in step. */
export function retryDelayMs(failures: number, limitMs: number): number {
  return Math.min(limitMs, FIRST_RETRY_MS * 2 ** (failures - 1)) * (0.5 + Math.random() / 2);
}

/** Wakes one waiter. A ring while nobody waits is kept for the next. */
export class Bell {
  private rung = false;
  private wake: (() => void) | null = null;

  ring(): void {
    this.rung = true;
    this.wake?.();
  }

  async wait(limitMs: number, signal: AbortSignal): Promise<void> {
    if (!this.rung && !signal.aborted) {
      const { promise, resolve } = Promise.withResolvers<void>();
      const wake = (): void => resolve();
      const timer = setTimeout(wake, limitMs);
      signal.addEventListener('abort', wake);
      this.wake = wake;
      await promise;
      this.wake = null;
      clearTimeout(timer);
      signal.removeEventListener('abort', wake);
    }
    this.rung = false;
  }
}
