import type { RecordedEvent } from '../events/envelope.js';
import type { Instant } from '../time.js';
import type { ClusterFact, SilenceReason, ViewConfirmed } from './facts.js';
import { type ClusterState, emptyCluster, evolveCluster } from './state.js';

/** How far a cluster's evidence can be trusted. It is folded in the log's global order, across streams. */
export interface ClusterStanding extends ClusterState {
  confirmedAt: Instant | null;
  /** Set when a fenced agent's write landed late. Nothing is vouched for until a newer epoch's snapshot. */
  voided: { epoch: number; at: Instant } | null;
}

/** A stretch in which reads gave `UNKNOWN`. */
export interface Gap {
  /** Null when it held for every cluster. */
  cluster: string | null;
  from: Instant;
  to: Instant;
  reason: SilenceReason;
  /** Null while the gap lasts, as nothing records it before its end. */
  eventId: string | null;
}

export function emptyStanding(name: string): ClusterStanding {
  return { ...emptyCluster(name), confirmedAt: null, voided: null };
}

/** Returns the gap that the event closes, if any. */
export function evolveStanding(standing: ClusterStanding, event: RecordedEvent<ClusterFact>): Gap | null {
  const unattendedSince = standing.agent ? null : standing.lastRecordedAt;
  evolveCluster(standing, event);
  const about = { cluster: standing.name, eventId: event.id };
  if (event.type === 'GapRecorded') return { ...about, ...event.data };
  if (event.type === 'ContactLost' && event.data.staleSince !== undefined) {
    return { ...about, from: event.data.staleSince, to: event.recordedAt, reason: 'AGENT_SILENT' };
  }
  if (event.type === 'AgentRegistered' && unattendedSince !== null) {
    return { ...about, from: unattendedSince, to: event.recordedAt, reason: 'AGENT_SILENT' };
  }
  if (event.type === 'ClusterRetired') standing.confirmedAt = null;

  const { voided } = standing;
  const mended = event.type === 'SnapshotCompleted' && event.data.epoch > (voided?.epoch ?? Infinity);
  if (!voided || !(mended || event.type === 'ClusterRetired')) return null;
  standing.voided = null;
  return { ...about, from: voided.at, to: event.recordedAt, reason: 'AGENT_SILENT' };
}

export function confirmStanding(standing: ClusterStanding, { data }: ViewConfirmed): void {
  if (!standing.agent || data.epoch !== standing.epoch) return;
  standing.confirmedAt = Math.max(standing.confirmedAt ?? 0, data.viewAt);
}

/**
 * A store appends to one stream at a time, so an old agent's write can pass the fence and land after the new
 * agent's snapshot. The global order shows that. Returns whether the standing changed.
 */
export function noteReportEpoch(standing: ClusterStanding, epoch: number, at: Instant): boolean {
  if (epoch >= standing.epoch || standing.voided?.epoch === standing.epoch) return false;
  standing.voided = { epoch: standing.epoch, at: standing.voided?.at ?? at };
  return true;
}

/** All evidence follows the first registration, so that instant stands in until the first confirmation. */
export function staleAtOf(standing: ClusterStanding, staleAfterMs: number): Instant {
  if (!standing.agent) return standing.lastRecordedAt;
  const aged = Math.max(standing.confirmedAt ?? 0, standing.registeredAt) + staleAfterMs;
  return Math.min(aged, standing.voided?.at ?? Infinity);
}
