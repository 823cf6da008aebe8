import type { Instant } from '#domain/time';

/** The time that events are stamped with. */
export interface Clock {
  now(): Instant;
  /** How much of the time between two instants the clock skipped, by stepping forward. */
  skippedMs(from: Instant, to: Instant): number;
}

export const PROCESS_CLOCK: Clock = { now: () => Date.now(), skippedMs: () => 0 };

export const CLOCK_ORIGIN = { actor: { kind: 'SYSTEM', name: 'clock' } } as const;
