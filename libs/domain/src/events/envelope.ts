import type { Instant } from '../time.js';

/** A place in the log's one global order. Opaque, except that positions of one log sort as strings in that order. */
export type Position = string;

export interface Actor {
  kind: 'USER' | 'WORKER' | 'AGENT' | 'SWEEPER' | 'SYSTEM';
  /** The token's name, or the part of Candor that acted. */
  name: string;
  onBehalfOf?: string;
}

/** What a decision yields. Facts about a revision, attempt or lease hold `revision`, `attempt`, `lease` in `data`. */
export interface Fact<Type extends string = string, Data = unknown> {
  type: Type;
  data: Data;
}

export interface EventMetadata {
  /** A UUID. Appending the same id again at the same version is a retry, and stores nothing. */
  id: string;
  /** Decreases within a stream only where the clock was set back by more than `CLOCK_TOLERANCE_MS`. */
  recordedAt: Instant;
  /** The producer's time. For an agent's report: the instant through which its view is proven current. */
  occurredAt: Instant;
  actor: Actor;
  correlationId: string;
  /** False while more facts of the same decision follow. Statuses are judged only on whole decisions. */
  endsDecision: boolean;
}

export type NewEvent<F extends Fact = Fact> = F & EventMetadata;

export type RecordedEvent<F extends Fact = Fact> = NewEvent<F> & {
  stream: string;
  /** 1 for a stream's first event. */
  version: number;
  position: Position;
};

/** Whether the fact says that the rest of its decision comes in a later append. */
export const isContinued = ({ data }: Fact): boolean =>
  (data as { continued?: unknown } | null)?.continued === true;

export const continued = <F extends Fact>(fact: F): F => ({
  ...fact,
  data: { ...(fact.data as object), continued: true },
});
