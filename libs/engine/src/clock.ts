import type { Instant } from '#domain/time';

/** The time that events are stamped with. */
export interface Clock {
  now(): Instant;
  /** For judging freshness: it first looks for a step that `now` has not yet followed. */
  checkedNow(): Promise<Instant>;
  /** How much of the time between two instants the clock skipped, by stepping forward. */
  skippedMs(from: Instant, to: Instant): number;
}

export const PROCESS_CLOCK: Clock = {
  now: () => Date.now(),
  checkedNow: () => Promise.resolve(Date.now()),
  skippedMs: () => 0,
};

export const CLOCK_ORIGIN = { actor: { kind: 'SYSTEM', name: 'clock' } } as const;
