import { noChanges } from '#database/read-models/rows';
import type { ProjectedDeployment } from '#database/read-models/saved-states';
import type { SilenceReason } from '#domain/cluster/facts';
import type { ClusterStanding, Gap } from '#domain/cluster/standing';
import { emptyDeployment } from '#domain/deployment/state';
import type { RecordedEvent } from '#domain/events/envelope';
import { parseStream } from '#domain/events/streams';
import { summaryOf } from '#domain/events/summary';
import type { SettingsChanged } from '#domain/events/system-facts';
import { splitDeploymentId } from '#domain/identifiers';
import { openGaps, pastVantage } from '#domain/status/past';
import { present, type PresentedStatus } from '#domain/status/present';
import type { Status } from '#domain/status/status';
import { type Instant, notBefore } from '#domain/time';
import { readSettings } from '#host/settings';
import { ClusterDrafts } from '../projection/cluster-drafts.js';
import { DeploymentDraft } from '../projection/deployment-draft.js';

const SHOWN_FIELDS = [
  'phase',
  'stage',
  'reason',
  'health',
  'desiredRevision',
  'servingRevision',
  'podsReady',
  'podsWanted',
  'removed',
] as const;

export interface FieldChange {
  field: (typeof SHOWN_FIELDS)[number];
  from: string | number | boolean | null;
  to: string | number | boolean | null;
}

export interface ReplayStep {
  event: RecordedEvent;
  /** Null for an event of a cluster or of the projector. */
  deploymentId: string | null;
  summary: string;
  changes: FieldChange[];
}

function changesBetween(before: Status | null, after: Status): FieldChange[] {
  return SHOWN_FIELDS.map((field) => ({
    field,
    from: before?.[field] ?? (field === 'removed' ? false : null),
    to: after[field],
  })).filter(({ from, to }) => from !== to);
}

const describeGap = ({ from, to, reason }: Gap): string =>
  `${reason} from ${new Date(from).toISOString()} to ${new Date(to).toISOString()}`;

/** Folds events in memory with the projector's own code. Give it the whole log: a gap is recorded only at its end. */
export class Replay {
  lastRecordedAt: Instant = 0;
  private readonly deployments = new Map<string, ProjectedDeployment>();
  private readonly statusesInTime = new Map<string, Status | null>();
  private readonly standings = new Map<string, ClusterStanding>();
  private readonly gaps: Gap[] = [];
  private readonly changes = noChanges();
  private readonly clusters = new ClusterDrafts(this.standings, this.changes);
  private staleAfterMs = readSettings({}).staleAfterMs;

  constructor(private readonly only: { at?: Instant; deployment?: string }) {}

  /** Null for an event that has no bearing on what was asked for. */
  fold(event: RecordedEvent): ReplayStep | null {
    this.lastRecordedAt = notBefore(this.lastRecordedAt, event.recordedAt);
    const { kind, subject } = parseStream(event.stream);
    const inTime = event.recordedAt <= (this.only.at ?? Infinity);
    if (kind === 'deployment') {
      this.clusters.foldDeploymentEvent(splitDeploymentId(subject).cluster, event, true);
      if (subject !== (this.only.deployment ?? subject)) return null;
      // A later event is folded too: once a wrong clock is put right, one that is in time follows it.
      const step = this.foldDeployment(subject, event);
      if (inTime) this.statusesInTime.set(subject, this.deployments.get(subject)?.status ?? null);
      return inTime ? step : null;
    }
    if (kind === 'cluster') this.clusters.foldClusterEvent(subject, event);
    else if (kind === 'confirmations') this.clusters.foldConfirmation(subject, event);
    else this.clusters.foldSystemEvent(event);
    if (event.type === 'SettingsChanged') {
      this.staleAfterMs = (event as SettingsChanged).data.values.staleAfterMs ?? this.staleAfterMs;
    }
    if (event.type === 'ClockSetBack') {
      for (const gap of this.gaps)
        if (gap.cluster === subject) gap.to = Math.max(gap.from, Math.min(gap.to, event.recordedAt));
    }
    const gaps = this.takeGaps().filter((gap) => this.concerns(gap.cluster));
    const relevant = kind === 'cluster' ? this.concerns(subject) : gaps.length > 0;
    if (!inTime || !relevant) return null;
    const endsGap = event.type === 'GapRecorded' || event.type === 'ProjectorStalled';
    const summary = endsGap ? gaps.map(describeGap).join('; ') : summaryOf(event);
    return { event, deploymentId: null, summary, changes: [] };
  }

  /** As a query for that instant gives them. A removed deployment shows only when it is asked for. */
  statuses(at: Instant): PresentedStatus[] {
    const gapsByCluster = Map.groupBy(this.gaps, ({ cluster }) => cluster);
    // The standings are those of the log's end.
    const now = Math.max(at, this.lastRecordedAt);
    const horizon = {
      now,
      staleAfterMs: this.staleAfterMs,
      projectedThrough: now,
      clusters: this.standings,
    };
    return [...this.statusesInTime.keys()].sort().flatMap((id) => {
      const status = this.statusesInTime.get(id);
      if (!status || (status.removed && !this.only.deployment)) return [];
      const { cluster } = splitDeploymentId(id);
      const gaps = [
        ...(gapsByCluster.get(cluster) ?? []),
        ...(gapsByCluster.get(null) ?? []),
        ...openGaps(horizon, cluster),
      ];
      return [present(status, pastVantage(gaps, at))];
    });
  }

  private concerns(cluster: string | null): boolean {
    return cluster === null || (this.only.deployment?.startsWith(`${cluster}/`) ?? true);
  }

  private foldDeployment(id: string, event: RecordedEvent): ReplayStep {
    const deployment = this.deployments.get(id) ?? {
      state: emptyDeployment(id),
      status: null,
      openDecision: [],
      workSlots: 0,
      checksum: 0,
    };
    this.deployments.set(id, deployment);
    const before = deployment.status;
    const error = new DeploymentDraft(id, deployment, this.changes).fold(event);
    this.changes.inserted.status_history.length = 0;
    const summary = deployment.state ? summaryOf(event) : `Not folded${error ? `: ${error.message}` : ''}`;
    return {
      event,
      deploymentId: id,
      summary,
      changes: deployment.status ? changesBetween(before, deployment.status) : [],
    };
  }

  private takeGaps(): Gap[] {
    const gaps = this.changes.inserted.gaps.splice(0).map((row) => ({
      cluster: row.cluster || null,
      from: row.from_at,
      to: row.to_at,
      reason: row.reason as SilenceReason,
      eventId: row.event_id,
    }));
    this.gaps.push(...gaps);
    return gaps;
  }
}
