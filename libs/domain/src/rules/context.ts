import type { Deadlines } from '../catalogue/deadlines.js';
import type { RevisionMemory } from '../runtime/memory.js';
import type { PodIndex } from '../runtime/pod-index.js';
import type { Runtime } from '../runtime/runtime.js';
import type { Instant } from '../time.js';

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

/** The runtime as a rule gets it, which the compiler keeps it from changing. */
export interface JudgedRuntime extends Readonly<Omit<Runtime, 'pods' | 'revision'>> {
  readonly pods: Pick<PodIndex, 'get' | 'values' | 'ended' | 'groupsOf'>;
  readonly revision: Readonly<
    Omit<RevisionMemory, 'faults'> & { faults: Readonly<RevisionMemory['faults']> }
  >;
}

export interface Context {
  runtime: JudgedRuntime;
  clock: Clock;
  deadlines: Deadlines;
  wasRunning: boolean;
}
