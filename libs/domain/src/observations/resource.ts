import type { Deadlines } from '../runtime/deadlines.js';
import type { Instant } from '../time.js';
import type { Note, Readiness } from './note.js';

/** What every observed object has. An observation holds no field that changes while its object is at rest. */
interface ObservedObject {
  uid: string;
  kind: string;
  name: string;
  /** On the cluster's clock, as are all times in an observation. */
  createdAt?: Instant;
}

/** A controller's own tally. It is sent only where the pods themselves cannot be seen. */
export interface ReplicaCounts {
  total: number;
  updated: number;
  ready: number;
}

/** A workload that keeps a number of pods running. */
export interface ReplicasControl {
  type: 'replicas';
  wanted: number;
  /** Its controller has not yet seen this generation. */
  unseen?: boolean;
  /** What would make a change wait for a person. */
  hold?: 'ROLLOUT_PAUSED' | 'PARTITIONED' | 'AWAITING_POD_DELETION';
  /** How many pods a partition keeps on their old template. */
  partition?: number;
  /** The controller says that the current template once rolled out in full. */
  completed?: boolean;
  /** Why it cannot create pods. */
  rejection?: Note;
  /** The controller has given up on the current template. */
  stalled?: Note;
  /** The controller has steps left that its pods do not show, as in a canary. */
  unfinished?: boolean;
  /** Pods of earlier templates are kept on purpose and take no traffic, as after a blue-green switch. */
  oldOnStandby?: boolean;
  minReadyMs?: number;
  counts?: ReplicaCounts;
}

export interface RunResult extends Note {
  succeeded: boolean;
}

export interface JobControl {
  type: 'job';
  suspended?: boolean;
  rejection?: Note;
  result?: RunResult;
}

export interface ScheduleControl {
  type: 'schedule';
  suspended?: boolean;
  rejection?: Note;
  /** The latest finished run of which a trace is left. */
  result?: RunResult;
}

/** An object that is judged by what its own status says. */
export interface ReportedControl {
  type: 'reported';
  /** It is a route, which stands alone because a dump holds no workload behind it. */
  route?: boolean;
  readiness: Readiness;
}

/** What a workload wants and how far its controller has come, in the same terms for every kind. */
export type Control = ReplicasControl | JobControl | ScheduleControl | ReportedControl | { type: 'pod' };

/** An object that a revision binds to: one that makes pods, or one that stands alone as a deployment. */
export interface WorkloadObservation extends ObservedObject {
  role: 'workload';
  generation: number;
  /** Changes exactly when the pod template does, and comes back on a rollback. Scaling leaves it alone. */
  templateHash: string;
  /** A short hash for each template field, such as `containers.app.env`, to name what changed without its value. */
  fieldHashes: Record<string, string>;
  /** The `templateKey` that pods of the current template bear. Absent until the controller has named it. */
  templateKey?: string;
  images: string[];
  /** The field manager that last changed the template. */
  manager?: string;
  /** The annotation `candor/revision`. */
  declaredRevision?: number;
  /** The annotation `candor/source`. */
  declaredSource?: string;
  /** The annotation `candor/content`, which the applier sets to `contentId` of the revision. */
  declaredContent?: string;
  /** The label `candor/stack`. */
  stack?: string;
  /** The Helm release or Argo CD application. */
  release?: string;
  deleting?: boolean;
  /** When the current template was first rolled out. */
  changedAt?: Instant;
  /** From the annotations `candor/deadline-…`. */
  deadlines?: Partial<Deadlines>;
  control: Control;
}

/** A route, a claim, or any other object that counts toward a deployment. */
export interface SupportObservation extends ObservedObject {
  role: 'route' | 'support';
  readiness: Readiness;
}

export type ResourceObservation = WorkloadObservation | SupportObservation;
