import type { ClusterFact, ProjectorStalled, ViewConfirmed } from '#domain/cluster/facts';
import {
  type ClusterStanding,
  confirmStanding,
  emptyStanding,
  evolveStanding,
  type Gap,
  noteReportEpoch,
} from '#domain/cluster/standing';
import type { RecordedEvent } from '#domain/events/envelope';
import { addChecksums } from '#domain/observations/checksum';
import { type Changes, cutGapsBack } from './rows.js';
import { standingRow } from './saved-rows.js';

/** The clusters during one batch. */
export class ClusterDrafts {
  private readonly touched = new Set<ClusterStanding>();

  constructor(
    private readonly standings: Map<string, ClusterStanding>,
    private readonly changes: Changes,
  ) {}

  foldClusterEvent(name: string, event: RecordedEvent): void {
    const standing = this.standings.get(name) ?? emptyStanding(name);
    this.standings.set(name, standing);
    this.touched.add(standing);
    const gap = evolveStanding(standing, event as RecordedEvent<ClusterFact>);
    if (gap) this.addGap(gap);
    if (event.type === 'ClockSetBack') cutGapsBack(this.changes, name, event.recordedAt);
  }

  foldConfirmation(name: string, event: RecordedEvent): void {
    const standing = this.standings.get(name);
    if (!standing || event.type !== 'ViewConfirmed') return;
    confirmStanding(standing, event as RecordedEvent<ViewConfirmed>);
    this.touched.add(standing);
  }

  foldDeploymentEvent(cluster: string, event: RecordedEvent, folded: boolean): void {
    const epoch = (event.data as { epoch?: number } | null)?.epoch;
    const standing = this.standings.get(cluster);
    if (epoch === undefined || !standing) return;
    if (noteReportEpoch(standing, epoch, event.recordedAt)) this.touched.add(standing);
    // Where this release cannot fold the stream either, a snapshot would only be skipped again.
    if (folded && event.type === 'ReportSkipped') {
      standing.skippedEpoch = epoch;
      this.touched.add(standing);
    }
  }

  addToChecksum(cluster: string, change: number): void {
    const standing = this.standings.get(cluster);
    if (!standing || change === 0) return;
    standing.checksum = addChecksums(standing.checksum, change);
    this.touched.add(standing);
  }

  foldSystemEvent(event: RecordedEvent): void {
    if (event.type !== 'ProjectorStalled') return;
    const { from, to, clusters } = event.data as ProjectorStalled['data'];
    const stall = { to, reason: 'PROJECTOR_STALLED', eventId: event.id } as const;
    if (from < to) this.addGap({ ...stall, cluster: null, from });
    for (const [cluster, earlier] of Object.entries(clusters))
      this.addGap({ ...stall, cluster, from: earlier });
  }

  finish(): void {
    for (const standing of this.touched) this.changes.upserted.clusters.push(standingRow(standing));
  }

  private addGap({ cluster, from, to, reason, eventId }: Gap): void {
    this.changes.inserted.gaps.push({
      cluster: cluster ?? '',
      from_at: from,
      event_id: eventId ?? '',
      to_at: to,
      reason,
    });
  }
}
