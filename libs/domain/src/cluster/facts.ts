import type { Fact } from '../events/envelope.js';
import type { Coverage } from '../observations/report.js';
import type { Instant } from '../time.js';

export interface AgentIdentity {
  clusterUid: string;
  agentVersion: string;
  kubernetesVersion: string | null;
  recording: boolean;
}

export type SilenceReason = 'AGENT_SILENT' | 'CLUSTER_UNREACHABLE' | 'PROJECTOR_STALLED';

export type ClusterFact =
  | Fact<'AgentRegistered', AgentIdentity & { epoch: number }>
  | Fact<'SnapshotCompleted', { epoch: number; sequence: number; coverage: Coverage }>
  /** With `staleSince`, the evidence had gone stale before the agent could name the cause. */
  | Fact<'ContactLost', { epoch: number; detail: string; staleSince?: Instant }>
  | Fact<'ContactRegained', { epoch: number }>
  | Fact<'GapRecorded', { from: Instant; to: Instant; reason: SilenceReason }>
  | Fact<'ClusterRetired', { why: string | null }>;

/** The only fact in a confirmation stream. */
export type ViewConfirmed = Fact<'ViewConfirmed', { epoch: number; sequence: number; viewAt: Instant }>;

/** `clusters` has the earlier instants at which single clusters went stale for the same cause. */
export type ProjectorStalled = Fact<
  'ProjectorStalled',
  { from: Instant; to: Instant; clusters: Record<string, Instant> }
>;
