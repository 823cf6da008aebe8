export interface ContainerDiagnostics {
  name: string;
  init: boolean;
  ready: boolean;
  restarts: number;
  state: string;
  /** These three describe the last exit while the container waits to start again. */
  reason: string | null;
  exitCode: number | null;
  message: string | null;
  log: string[];
  previousLog: string[];
  logError: string | null;
}

export interface PodDiagnostics {
  name: string;
  phase: string;
  ready: boolean;
  node: string | null;
  /** Why the pod as a whole is held up or was ended, such as the scheduler's or the kubelet's words. */
  message: string | null;
  containers: ContainerDiagnostics[];
}

export interface KubernetesEvent {
  /** On the cluster's clock. */
  at: number | null;
  type: string;
  reason: string;
  object: string;
  message: string;
  count: number;
}

export interface DiagnosticsBundle {
  pods: PodDiagnostics[];
  podsOmitted: number;
  /** Oldest first. */
  events: KubernetesEvent[];
  truncated: boolean;
  /** What could not be read. */
  notes: string[];
}
