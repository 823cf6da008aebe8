import type { Instant } from '../time.js';
import type { Note } from './note.js';

/** How a container's run ended. `at` is when. */
export interface Exit extends Note {
  code: number;
  ranMs?: number;
  /** The kubelet ended it for a failed liveness or startup probe. Its exit code does not show that. */
  probeKilled?: boolean;
}

export interface ContainerObservation {
  name: string;
  image: string;
  /** A sidecar is declared among the init containers, but keeps running. */
  role?: 'init' | 'sidecar';
  state: 'waiting' | 'running' | 'terminated';
  ready: boolean;
  restarts: number;
  startedAt?: Instant;
  waiting?: Note;
  /** The latest run that ended. A recovered container keeps it. */
  exit?: Exit;
}

/** All times are on the cluster's clock. */
export interface PodObservation {
  uid: string;
  name: string;
  /** The UID of the top-level workload that owns it; its own, for a bare pod. */
  workloadUid: string;
  /** Equal for all pods of one template of that workload. */
  templateKey: string;
  phase: 'Pending' | 'Running' | 'Succeeded' | 'Failed' | 'Unknown';
  ready: boolean;
  containers: ContainerObservation[];
  createdAt?: Instant;
  /** When its node took it on. */
  startedAt?: Instant;
  readyChangedAt?: Instant;
  node?: string;
  /** Its node has stopped reporting, so the rest may no longer be true. */
  nodeLost?: boolean;
  terminating?: boolean;
  /** It runs to completion: a container that exits with 0 is not restarted. */
  finite?: boolean;
  unschedulable?: Note;
  /** Why the pod as a whole ended, such as `Evicted`. */
  ended?: Note;
  /** The Warning Event that explains where the pod is stuck. */
  warning?: Note;
  /** How long its probes keep even a good pod unready. Present only until it is ready. */
  probeDelayMs?: number;
  /** How long its startup probe may fail. Present only until it is ready. */
  startupBudgetMs?: number;
}
