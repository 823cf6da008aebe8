/** Lets a loop sleep until it is told that there may be work. A call that comes while it is busy is not lost. */
export class Wakeup {
  private pending = false;
  private wake: (() => void) | null = null;

  readonly ring = (): void => {
    this.pending = true;
    this.wake?.();
  };

  /** Ends at a ring, after `timeoutMs`, or when `signal` aborts. */
  async wait(timeoutMs: number, signal?: AbortSignal): Promise<void> {
    if (!this.pending && !signal?.aborted) {
      const timer = setTimeout(this.ring, timeoutMs);
      signal?.addEventListener('abort', this.ring);
      await new Promise<void>((resolve) => (this.wake = resolve));
      clearTimeout(timer);
      signal?.removeEventListener('abort', this.ring);
    }
    this.wake = null;
    this.pending = false;
  }
}
