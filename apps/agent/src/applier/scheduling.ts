/** Runs one job at a time for each key, in the order of asking. */
export class KeyedLock {
  private readonly tails = new Map<string, Promise<unknown>>();

  async run<T>(key: string, job: () => Promise<T>): Promise<T> {
    const result = (this.tails.get(key) ?? Promise.resolve()).then(job);
    const tail = result.catch(() => undefined);
    this.tails.set(key, tail);
    await tail;
    if (this.tails.get(key) === tail) this.tails.delete(key);
    return result;
  }
}

/** Keys that are due for a visit. A key that is added many times before its turn is visited once. */
export class DelayQueue {
  private readonly waiting = new Map<string, { timer: NodeJS.Timeout; dueAt: number }>();
  private readonly due = new Set<string>();
  private readonly running = new Set<Promise<void>>();
  private closed = false;

  constructor(
    private readonly concurrency: number,
    /** Must not reject. */
    private readonly visit: (key: string) => Promise<void>,
  ) {}

  add(key: string, delayMs: number): void {
    const dueAt = performance.now() + delayMs;
    const earlier = this.waiting.get(key);
    if (this.closed || (earlier && earlier.dueAt <= dueAt)) return;
    clearTimeout(earlier?.timer);
    const timer = setTimeout(() => {
      this.waiting.delete(key);
      this.due.add(key);
      this.startVisits();
    }, delayMs);
    this.waiting.set(key, { timer, dueAt });
  }

  async close(): Promise<void> {
    this.closed = true;
    for (const { timer } of this.waiting.values()) clearTimeout(timer);
    this.due.clear();
    await Promise.all(this.running);
  }

  private startVisits(): void {
    for (const key of this.due) {
      if (this.running.size >= this.concurrency) return;
      this.due.delete(key);
      const visit = this.visit(key).finally(() => {
        this.running.delete(visit);
        this.startVisits();
      });
      this.running.add(visit);
    }
  }
}
