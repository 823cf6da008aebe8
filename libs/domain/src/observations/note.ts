import type { Instant } from '../time.js';

export const MAX_DETAIL_CHARS = 1000;
export const MAX_WORD_CHARS = 128;

/** Something that Kubernetes said. It is for operators: no part of it may reach user text. */
export interface Note {
  /** Kubernetes' own one-word reason, such as `FailedMount`. */
  word: string;
  /** Its message, with credentials redacted. */
  detail?: string;
  /** On the cluster's clock. */
  at?: Instant;
}

/** What an object's own status says of it. */
export interface Readiness extends Partial<Note> {
  /** `AWAITING_ADDRESS` is pending on something slow outside the cluster: a load balancer or an issuer. */
  state: 'READY' | 'PENDING' | 'AWAITING_ADDRESS' | 'FAILED' | 'PAUSED' | 'UNKNOWN';
}
