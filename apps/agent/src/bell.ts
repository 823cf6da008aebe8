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
