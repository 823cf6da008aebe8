import type { Notice } from '../rules/signal.js';

/** One kind of receiver. Queueing, retries, signing and the address guard are the same for all. */
export interface Sink {
  contentType: string;
  /** It is sent as JSON. */
  payloadOf(notice: Notice): object;
}
