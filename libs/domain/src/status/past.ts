import type { Gap } from '../cluster/standing.js';
import type { Instant } from '../time.js';
import { type Horizon, type Silence, type Vantage, vantageOf } from './freshness.js';

/** The gaps that last now. No event records one before it ends. */
export function openGaps(horizon: Horizon, cluster: string): Gap[] {
  const { clusterSilence, projectorSilence } = vantageOf(horizon, cluster);
  const gap = (of: string | null, silence: Silence | null): Gap[] =>
    silence
      ? [{ cluster: of, from: silence.since, to: Infinity, reason: silence.reason, eventId: null }]
      : [];
  return [...gap(cluster, clusterSilence), ...gap(null, projectorSilence)];
}

/** How a cluster's evidence stood at a past instant. It needs no confirmation, as old ones are dropped. */
export function pastVantage(gaps: Gap[], at: Instant): Vantage {
  const covering = gaps.filter(({ from, to }) => from <= at && at < to);
  return {
    now: at,
    observedAt: null,
    clusterSilence: silenceOf(covering),
    projectorSilence: silenceOf(covering.filter(({ cluster }) => cluster === null)),
    clusterStaleAt: null,
    projectorStaleAt: null,
  };
}

function silenceOf(gaps: Gap[]): Silence | null {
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
