import type { RecordedEvent } from '../events/envelope.js';
import type { Instant } from '../time.js';
import type { ClusterFact, SilenceReason, ViewConfirmed } from './facts.js';
import { type ClusterState, emptyCluster, evolveCluster } from './state.js';

/** How far a cluster's evidence can be trusted. It is folded in the log's global order, across streams. */
export interface ClusterStanding extends ClusterState {
  confirmedAt: Instant | null;
  /** Set when the log may differ from the agent's view. Nothing is vouched for until a newer epoch's snapshot. */
  voided: { epoch: number; at: Instant; reason: SilenceReason } | null;
  /** Set from when the last confirmation was found to be of a wrong clock, until the next. */
  clockSetBackAt: Instant | null;
  /** The last epoch of which a report was skipped for a deployment that can be folded. */
  skippedEpoch: number;
  /** Of all that the read models hold of the agent's view. */
  checksum: number;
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
  return {
    ...emptyCluster(name),
    confirmedAt: null,
    voided: null,
    clockSetBackAt: null,
    skippedEpoch: 0,
    checksum: 0,
  };
}

/** Returns the gap that the event closes, if any. */
export function evolveStanding(standing: ClusterStanding, event: RecordedEvent<ClusterFact>): Gap | null {
  const unattendedSince = standing.agent ? null : standing.lastRecordedAt;
  // An event of a later release may have withdrawn what is known.
  const known = evolveCluster(standing, event);
  if (!known || (event.type === 'SnapshotRequested' && event.data.cause === 'VIEW_DIVERGED')) {
    voidEpoch(standing, event.recordedAt, 'VIEW_DIVERGED');
  }
  if (event.type === 'ClockSetBack') {
    standing.confirmedAt = null;
    standing.clockSetBackAt = event.recordedAt;
    if (standing.voided) standing.voided.at = Math.min(standing.voided.at, event.recordedAt);
  }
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
  return { ...about, from: voided.at, to: event.recordedAt, reason: voided.reason };
}

export function confirmStanding(standing: ClusterStanding, { data }: ViewConfirmed): void {
  if (!standing.agent || data.epoch !== standing.epoch) return;
  standing.confirmedAt = Math.max(standing.confirmedAt ?? 0, data.viewAt);
  standing.clockSetBackAt = null;
}

/**
 * A store appends to one stream at a time, so an old agent's write can pass the fence and land after the new
 * agent's snapshot. The global order shows that. Returns whether the standing changed.
 */
export function noteReportEpoch(standing: ClusterStanding, epoch: number, at: Instant): boolean {
  if (epoch >= standing.epoch || standing.voided?.epoch === standing.epoch) return false;
  voidEpoch(standing, at, 'AGENT_SILENT');
  return true;
}

function voidEpoch(standing: ClusterStanding, at: Instant, reason: SilenceReason): void {
  standing.voided = { at, reason, ...standing.voided, epoch: standing.epoch };
}

export const needsSnapshot = (standing: ClusterStanding, epoch: number): boolean =>
  standing.voided?.epoch === epoch || standing.skippedEpoch === epoch;

/** It lies in the future from when the clock is set back until `ClockSetBack` is on record. */
export function latestTimeOf({ confirmedAt, registeredAt, lastRecordedAt }: ClusterStanding): Instant {
  return Math.max(confirmedAt ?? 0, registeredAt, lastRecordedAt);
}

/** All evidence follows the first registration, so that instant stands in until the first confirmation. */
export function staleAtOf(standing: ClusterStanding, staleAfterMs: number): Instant {
  if (!standing.agent) return standing.lastRecordedAt;
  const aged = Math.max(standing.confirmedAt ?? 0, standing.registeredAt) + staleAfterMs;
  return Math.min(aged, standing.voided?.at ?? Infinity, standing.clockSetBackAt ?? Infinity);
}
