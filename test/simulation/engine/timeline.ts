export const START = Date.UTC(2030, 0, 1);

type Step = () => unknown;

/** A script yields a time to sleep in milliseconds, or a function that is told how to wake it. */
export type Script<Result = void> = Generator<number | ((wake: (value?) => void) => void), Result>;

/** The clock, and all that is due on it. One step runs at a time, and to its end. */
export class Timeline {
  now = START;
  /** Latest first. */
  private readonly due: { at: number; step: Step }[] = [];

  after(delayMs: number, step: Step): void {
    const at = this.now + delayMs;
    let index = this.due.length;
    while (index > 0 && this.due[index - 1].at <= at) index -= 1;
    this.due.splice(index, 0, { at, step });
  }

  step(): unknown {
    const { at, step } = this.due.pop();
    this.now = at;
    return step();
  }

  /** Lets a script await something that takes no simulated time. */
  *perform<T>(work: () => Promise<T>): Script<T> {
    return yield (wake) => this.after(0, async () => wake(await work()));
  }
}

/** Runs a script, which can be stalled or killed wherever it waits. */
export class Process {
  private script: Script | null = null;
  private stalledUntil = 0;

  constructor(
    private readonly timeline: Timeline,
    private readonly main: () => Script,
  ) {
    this.restart(0);
  }

  get responsive(): boolean {
    return this.timeline.now >= this.stalledUntil;
  }

  stall(ms: number): void {
    this.stalledUntil = this.timeline.now + ms;
  }

  /** It forgets all that it held, while its requests in flight go on. */
  restart(downMs: number): void {
    const script = (this.script = this.main());
    this.stall(downMs);
    this.timeline.after(downMs, () => this.resume(script));
  }

  private resume(script: Script, value?: unknown): void {
    if (script !== this.script) return;
    const wake = (result?: unknown) => this.resume(script, result);
    if (!this.responsive)
      return this.timeline.after(this.stalledUntil - this.timeline.now, () => wake(value));
    const next = script.next(value);
    if (next.done === true) return;
    if (typeof next.value === 'number') this.timeline.after(next.value, wake);
    else next.value(wake);
  }
}
