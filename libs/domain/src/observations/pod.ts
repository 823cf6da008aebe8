export interface PodObservation {
  uid: string;
  name: string;
  /** The UID of the top-level workload that owns it; its own, for a bare pod. */
  workloadUid: string;
  /** Equal for all pods of one template of that workload. */
  templateKey: string;
}
