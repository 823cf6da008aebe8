import type { Instant } from '../time.js';

/** The event that brought an observation. */
export interface Sighting {
  eventId: string;
  at: Instant;
  /** True when the object may have been this way for long. */
  snapshot: boolean;
}

/** When a change happened: as it was seen, if it was seen live, and otherwise when Kubernetes says. */
export function dateOf(sighting: Sighting, clusterTime: Instant | undefined): Instant {
  return sighting.snapshot ? Math.min(clusterTime ?? sighting.at, sighting.at) : sighting.at;
}
