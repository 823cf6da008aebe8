import type { Gap } from '../cluster/projected-cluster.js';
import type { Instant } from '../time.js';
import { type ClusterFreshness, freshnessOf, type SourceAges, type Staleness } from './freshness.js';

/** The gaps that last now. No event records one before it ends. */
export function openGaps(ages: SourceAges, cluster: string): Gap[] {
  const { clusterStaleness, projectorStaleness } = freshnessOf(ages, cluster);
  const gap = (of: string | null, staleness: Staleness | null): Gap[] =>
    staleness
      ? [{ cluster: of, from: staleness.since, to: Infinity, reason: staleness.reason, eventId: null }]
      : [];
  return [...gap(cluster, clusterStaleness), ...gap(null, projectorStaleness)];
}

/** How a cluster's evidence stood at a past instant. It needs no confirmation, as old ones are dropped. */
export function pastFreshness(gaps: Gap[], at: Instant): ClusterFreshness {
  const covering = gaps.filter(({ from, to }) => from <= at && at < to);
  return {
    now: at,
    observedAt: null,
    clusterStaleness: stalenessOf(covering),
    projectorStaleness: stalenessOf(covering.filter(({ cluster }) => cluster === null)),
    clusterStaleAt: null,
    projectorStaleAt: null,
  };
}

function stalenessOf(gaps: Gap[]): Staleness | null {
  // While the server was down the agent could not confirm either, but it was not the cause.
  const stall = gaps.find(({ reason }) => reason === 'PROJECTOR_STALLED');
  // A silence whose cause was named late is two gaps with one start, and the shorter has what reads gave first.
  const cause = stall ?? gaps.toSorted((a, b) => a.to - b.to)[0];
  return cause ? { reason: cause.reason, since: Math.min(...gaps.map(({ from }) => from)) } : null;
}

/** Every instant at which a gap began or ended, in order. */
export function gapEdges(gaps: Gap[]): Instant[] {
  const edges = new Set(gaps.flatMap(({ from, to }) => [from, to]));
  return [...edges].filter(Number.isFinite).sort((a, b) => a - b);
}
