import type { Instant } from '../time.js';
import type { Deadlines } from './deadlines.js';
import type { Runtime } from './runtime.js';

/** Rules ask the time only through this, so it knows the next instant at which one of them would answer otherwise. */
export class Clock {
  next: Instant | null = null;

  constructor(readonly now: Instant) {}

  hasPassed(instant: Instant | null): boolean {
    if (instant === null) return false;
    if (instant <= this.now) return true;
    this.next = Math.min(this.next ?? instant, instant);
    return false;
  }
}

export interface Context {
  runtime: Runtime;
  clock: Clock;
  deadlines: Deadlines;
  wasRunning: boolean;
}
