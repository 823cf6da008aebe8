import type { SilenceReason } from '../cluster/facts.js';
import { type ClusterStanding, latestTimeOf, staleAtOf } from '../cluster/standing.js';
import { type Instant, isFuture } from '../time.js';

/** What a read knows of every source's age. Take it before the statuses, so that it never vouches for older ones. */
export interface Horizon {
  now: Instant;
  staleAfterMs: number;
  /** The read models hold all that was appended before this instant. */
  projectedThrough: Instant;
  clusters: ReadonlyMap<string, ClusterStanding>;
}

export interface Silence {
  reason: SilenceReason;
  since: Instant;
}

/** The horizon as it bears on one cluster's deployments. */
export interface Vantage {
  now: Instant;
  observedAt: Instant | null;
  /** Set while the cluster's evidence is stale, whichever part fell silent. */
  clusterSilence: Silence | null;
  /** Set while the read models are stale, when even the phases that need no agent are unknown. */
  projectorSilence: Silence | null;
  clusterStaleAt: Instant | null;
  projectorStaleAt: Instant | null;
}

export function isProjectorStalled(horizon: Horizon): boolean {
  return horizon.now >= projectorStaleAtOf(horizon);
}

/** The age of a time in the future is not known, so it is stale already. */
function projectorStaleAtOf({ now, staleAfterMs, projectedThrough }: Horizon): Instant {
  return isFuture(projectedThrough, now) ? now : projectedThrough + staleAfterMs;
}

export function vantageOf(horizon: Horizon, cluster: string): Vantage {
  const { now, staleAfterMs } = horizon;
  const standing = horizon.clusters.get(cluster);
  const projectorStaleAt = projectorStaleAtOf(horizon);
  const agentStaleAt = standing ? staleAtOf(standing, staleAfterMs) : 0;
  const ahead = standing !== undefined && isFuture(latestTimeOf(standing), now);
  const clusterStaleAt = Math.min(agentStaleAt, projectorStaleAt, ahead ? now : Infinity);
  return {
    now,
    observedAt: ahead ? null : (standing?.confirmedAt ?? null),
    clusterSilence:
      now >= clusterStaleAt ? { reason: blame(horizon, standing), since: clusterStaleAt } : null,
    projectorSilence: isProjectorStalled(horizon)
      ? { reason: 'PROJECTOR_STALLED', since: projectorStaleAt }
      : null,
    clusterStaleAt,
    projectorStaleAt,
  };
}

/** For evidence that is judged as of its own time, such as a dump. */
export function freshVantage(at: Instant): Vantage {
  return {
    now: at,
    observedAt: at,
    clusterSilence: null,
    projectorSilence: null,
    clusterStaleAt: null,
    projectorStaleAt: null,
  };
}

function blame({ now, staleAfterMs, projectedThrough }: Horizon, standing?: ClusterStanding): SilenceReason {
  // A stopped projector ages the confirmations too, and they reach the limit a little before it does.
  if (now - projectedThrough > staleAfterMs / 2 || isFuture(projectedThrough, now))
    return 'PROJECTOR_STALLED';
  if (!standing) return 'AGENT_SILENT';
  if (standing.contactLost !== null) return 'CLUSTER_UNREACHABLE';
  // A working agent confirms again within seconds. After that, it is the agent that needs looking at.
  const justSetBack = now < (standing.clockSetBackAt ?? -Infinity) + staleAfterMs;
  if (justSetBack || isFuture(latestTimeOf(standing), now)) return 'CLOCK_SET_BACK';
  return standing.voided?.reason ?? 'AGENT_SILENT';
}
