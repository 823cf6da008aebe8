import type { Deadlines } from '../catalogue/deadlines.js';
import type { Step, WorkKind } from '../catalogue/vocabulary.js';
import type { BackupContent } from '../drivers/backup.js';
import type { DriverContent, ResourceGeneration } from '../drivers/driver-content.js';
import type { Fact } from '../events/envelope.js';
import type { StreamErased } from '../events/trims.js';
import type { PodObservation } from '../evidence/pod.js';
import type { BlindSpot } from '../evidence/report.js';
import type { ResourceObservation } from '../evidence/resource.js';
import type { Idempotency } from '../revisions/revision.js';
import type { BindingMethod, BoundWorkload, WorkloadTemplate } from '../revisions/workloads.js';
import type { Instant } from '../time.js';
import type { WorkFact } from '../work/facts.js';

/** The report that a fact came from. A fact that follows from someone's action, such as a retirement, has none. */
export interface ReportStamp {
  epoch?: number;
  sequence?: number;
  /** The object was listed, not seen to change, so only Kubernetes' timestamps say how long it has been so. */
  snapshot?: true;
}

/** A change of template. It names fields and never their values, which may be credentials. */
export interface TemplateChange {
  images: string[];
  fields: string[];
  manager?: string;
}

export interface RepairedObject {
  /** `Kind/name`. */
  object: string;
  change: 'DELETED' | 'CHANGED';
  fields: string[];
  manager?: string;
  images?: string[];
}

export type IntentRecorded = Fact<
  'IntentRecorded',
  {
    revision: number;
    work: WorkKind[];
    images: string[];
    retrySafe: boolean;
    deadlines: Deadlines;
    stack?: string;
    source?: string;
    /** SHA-256. The manifests themselves are in a store that can be emptied. */
    manifestsHash?: string;
    steps?: Step[];
    unchanged?: true;
    idempotency?: Idempotency;
    rollback?: { of: number; templates: WorkloadTemplate[]; artifact?: string; automatic?: true };
    driver?: DriverContent;
    rollBackOnFailure?: true;
    resource?: ResourceGeneration;
    why?: string;
  }
>;

export type TaskRequested = Fact<
  'TaskRequested',
  {
    revision: number;
    task: string;
    images: string[];
    source?: string;
    idempotency?: Idempotency;
    parameters?: Record<string, unknown>;
    backup?: BackupContent;
  }
>;

export type RevisionDiscovered = Fact<
  'RevisionDiscovered',
  ReportStamp &
    TemplateChange & {
      revision: number;
      workloads: BoundWorkload[];
      deadlines: Deadlines;
      source?: string;
      rollbackOf?: number;
    }
>;

export type RevisionBound = Fact<
  'RevisionBound',
  ReportStamp & { revision: number; workload: BoundWorkload; by: BindingMethod; change?: TemplateChange }
>;

interface Action {
  revision: number;
  why?: string;
}

export type RevisionFact =
  | IntentRecorded
  | TaskRequested
  | RevisionDiscovered
  | RevisionBound
  | Fact<'UnaccountedChangeSeen', ReportStamp & TemplateChange & { revision: number }>
  | Fact<'RevisionRetried', Action>
  | Fact<'RevisionCancelled', Action>
  | Fact<'RetirementRequested', Action>
  | Fact<'RepairSuspensionChanged', Action & { suspended: boolean }>
  | Fact<
      'DeploymentRemoved',
      ReportStamp & Action & { cause: 'GONE' | 'IGNORED' | 'RETIRED' | 'CLUSTER_RETIRED' }
    >
  /** The revision should have shown in the cluster by now, and no agent has yet said whether it did. */
  | Fact<'EvidenceOverdue', { revision: number }>;

export type ObservationFact =
  | Fact<'ResourceObserved', ReportStamp & { resource: ResourceObservation }>
  | Fact<'ResourceRemoved', ReportStamp & { uid: string; kind: string; name: string }>
  | Fact<'PodObserved', ReportStamp & { pod: PodObservation }>
  | Fact<'PodRemoved', ReportStamp & { uid: string; name: string }>
  | Fact<'BlindSpotsChanged', ReportStamp & { blindSpots: BlindSpot[] }>
  /** A server that could not read this stream took a report without storing this deployment's part of it. */
  | Fact<'ReportSkipped', ReportStamp>
  /** The agent's view is confirmed through this instant, past a deadline, with no change that it did not report. */
  | Fact<'DeadlineReached', { revision: number; through: Instant }>;

/** Kept for the audit trail. They change no status. */
export type NoteFact =
  | Fact<'DiagnosticsRequested', { id: string; automatic: boolean; revision?: number }>
  | Fact<'DiagnosticsFinished', { id: string; state: string; revision?: number }>
  | Fact<'DriftRepaired', { id: string; revision: number; at: Instant; objects: RepairedObject[] }>;

/** The clock stepped by this much since the last event, so all that counts time moves with it. */
export type DeadlinesMoved = Fact<'DeadlinesMoved', { byMs: number }>;

/** Everything that a deployment's stream can hold. These are stored for ever: add to them, and never rename. */
export type DeploymentFact =
  RevisionFact | WorkFact | ObservationFact | NoteFact | DeadlinesMoved | StreamErased;
