/** What every observed object has. An observation holds no field that changes while its object is at rest. */
interface ObservedObject {
  uid: string;
  kind: string;
  name: string;
}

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
  /** The label `candor/stack`. */
  stack?: string;
  /** The Helm release or Argo CD application. */
  release?: string;
  deleting?: boolean;
}

/** A route, a claim, or any other object that counts toward a deployment. */
export interface SupportObservation extends ObservedObject {
  role: 'route' | 'support';
}

export type ResourceObservation = WorkloadObservation | SupportObservation;
