import { DEFAULT_DEADLINES, type Deadlines } from '../catalogue/deadlines.js';
import type { ResourceGeneration, Version } from '../drivers/driver-content.js';
import type { ConfigEdit, ResourceObservation, WorkloadObservation } from '../evidence/resource.js';
import { byNumber, type Revision, type UsedKey } from '../revisions/revision.js';
import type { BoundWorkload } from '../revisions/workloads.js';
import {
  emptyRuntime,
  resourcesOf,
  restoreRuntime,
  saveRuntime,
  type Runtime,
  type SavedRuntime,
} from '../runtime/runtime.js';
import type { TrackedPod } from '../runtime/tracked-pod.js';
import type { Status, UnaccountedChange } from '../status/status.js';
import type { Instant } from '../time.js';
import type { Task } from '../work/task.js';
import type { Work, WorkFailure } from '../work/work.js';
import type { Effects } from './effects.js';

/** How far the desired revision has come before the runtime speaks for it. */
export interface Rollout {
  /** Ids of the events that got it this far: its opening, its finished work and its first binding. */
  evidence: string[];
  failure: WorkFailure | null;
  /** A Job of the revision that failed and was cleaned up. */
  failedRun?: { kind: string; name: string; rawText: string | null; eventId: string };
  /** Since when nothing has been left to do but for its workloads to show in the cluster. */
  awaitedSince: Instant | null;
  /** Whether that wait has passed its deadline with no agent to say why. */
  overdue: boolean;
  /** The revision is proven, and the sweeper is to queue this step. */
  dueStep?: string;
}

/** The template of a workload that some revision accounts for. Any other is a change. */
export interface AccountedWorkload extends BoundWorkload {
  revision: number;
}

export interface PodTemplate {
  workloadUid: string;
  templateKey: string;
  revision: number;
}

export interface SeenConfigEdit extends ConfigEdit {
  at: Instant;
  eventId: string;
}

export interface DriverState {
  /** The one whose version and parameters the next starts from. Null once the deployment has no driver. */
  revision: number | null;
  /** The driver that has set it up since the last retirement. */
  installed: string | null;
  /** The version that its data is of. A rollback leaves it, and so does a retirement, as volumes may be kept. */
  data: Version | null;
  /** The version of a Job that may have changed the data, and whose end is not known. */
  reaching?: Version;
  /** No earlier revision is of this installation. */
  since: number;
  /** The last generation that was recorded. It is `released` by a retirement. */
  resource?: ResourceGeneration & { released?: true };
}

/** Plain JSON. It holds arrays and no keyed maps, because a database does not keep the order of keys. */
interface DeploymentCore {
  id: string;
  version: number;
  /** Tells this state from one of the same version in a log that lost its last events. */
  lastEventId: string | null;
  lastRecordedAt: Instant;
  /** The last event was not the last of its decision, so the status does not yet speak of it. */
  decisionOpen: boolean;
  /** The last epoch of which a report was skipped. */
  skippedEpoch: number;
  /** The last report that changed anything. */
  epoch: number;
  sequence: number;
  /** The instant through which the runtime's evidence is known to be complete. */
  runtimeClock: Instant;
  runtimeDeadline: Instant | null;
  /** 0 until the first revision opens. */
  desiredRevision: number;
  deadlines: Deadlines;
  declaredStack: string | null;
  rollout: Rollout;
  work: Work[];
  lastLease: number;
  /** Absent until the first task. */
  lastTask?: number;
  /** Those that have not ended. */
  tasks?: Task[];
  /** Absent until a driver deploys it. */
  driver?: DriverState;
  accounted: AccountedWorkload[];
  podTemplates: PodTemplate[];
  /** Kubernetes' numbers for recent templates, which `kubectl rollout undo` takes. */
  serials: { uid: string; templateHash: string; serial: number }[];
  unaccountedChange: UnaccountedChange | null;
  /** The last revisions with manifests whose apply began, and succeeded. */
  applyStarted: number | null;
  applied: number | null;
  /** An applied revision that someone changed by hand while its pods were failing. */
  abandoned?: number;
  /** The last edit to a ConfigMap that was made while the app was well, until a pod has settled under it. */
  configEdit?: SeenConfigEdit;
  repairSuspended: boolean;
  lastRepairId: string | null;
  observed: boolean;
  retired: boolean;
  removed: boolean;
  /** It left the lists by the annotation `candor/ignore`. */
  ignored?: true;
  /** Its last event is the mark of an erasure. */
  erased?: true;
}

export interface DeploymentState extends DeploymentCore {
  status: Status | null;
  runtime: Runtime;
  /** Oldest first, and only those that `dropOldRevisions` leaves. */
  revisions: Map<number, Revision>;
  /** For one decision: a revision that was brought back for it, and an earlier use of its key. */
  recalledRevision?: number;
  recalledKey?: UsedKey;
}

export interface SavedDeployment extends DeploymentCore {
  runtime: SavedRuntime;
}

export const newRollout = (evidence: string[]): Rollout => ({
  evidence,
  failure: null,
  awaitedSince: null,
  overdue: false,
});

export function emptyDeployment(id: string): DeploymentState {
  return {
    id,
    version: 0,
    lastEventId: null,
    lastRecordedAt: 0,
    decisionOpen: false,
    skippedEpoch: 0,
    epoch: 0,
    sequence: 0,
    runtimeClock: 0,
    runtimeDeadline: null,
    desiredRevision: 0,
    deadlines: DEFAULT_DEADLINES,
    declaredStack: null,
    rollout: newRollout([]),
    work: [],
    lastLease: 0,
    accounted: [],
    podTemplates: [],
    serials: [],
    unaccountedChange: null,
    applyStarted: null,
    applied: null,
    repairSuspended: false,
    lastRepairId: null,
    observed: false,
    retired: false,
    removed: false,
    status: null,
    runtime: emptyRuntime(),
    revisions: new Map(),
  };
}

/** The result shares objects with the state: serialize it before folding on. */
export function saveDeployment({ status, revisions, runtime, ...core }: DeploymentState): SavedDeployment {
  return { ...core, runtime: saveRuntime(runtime) };
}

export function restoreDeployment(stored: {
  saved: SavedDeployment;
  status: Status | null;
  pods: TrackedPod[];
  revisions: Revision[];
}): DeploymentState {
  return {
    ...stored.saved,
    status: stored.status,
    runtime: restoreRuntime(stored.saved.runtime, stored.pods),
    revisions: byNumber(stored.revisions),
  };
}

export const desiredOf = (state: DeploymentState): Revision | undefined =>
  state.revisions.get(state.desiredRevision);

/** The open build, step or apply. Tasks are no part of a revision's progress. */
export const revisionWork = (state: DeploymentState): Work | undefined =>
  state.work.find((work) => work.task === null);

/** What an operator changes on its own opens no revision, or it would supersede the one that it carries out. */
export const bindsRevisions = (resource: ResourceObservation): resource is WorkloadObservation =>
  resource.role === 'workload' && !resource.owned;

export const workloadsOf = (state: DeploymentState): WorkloadObservation[] =>
  resourcesOf(state.runtime).filter(bindsRevisions);

/** For the fold: the revision, noted as changed. */
export function editRevision(state: DeploymentState, number: number, effects: Effects): Revision {
  const revision = state.revisions.get(number);
  if (!revision) throw new Error(`${state.id} has no revision ${number}`);
  if (!effects.revisions.includes(number)) effects.revisions.push(number);
  return revision;
}
