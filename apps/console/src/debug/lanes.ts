import type { ActorKind, Rejection } from './debug.generated.js';

export const LANES = ['Intent', 'Worker', 'Cluster', 'Sweeper'] as const;
export type Lane = (typeof LANES)[number];

export const LANE_OF: Record<ActorKind, Lane> = {
  USER: 'Intent',
  WORKER: 'Worker',
  AGENT: 'Cluster',
  SWEEPER: 'Sweeper',
  SYSTEM: 'Sweeper',
};

export const REFUSALS: Record<Rejection, string> = {
  STALE_LEASE: 'The worker no longer held its lease when it reported, so the report changed nothing.',
  SUPERSEDED_REVISION: 'It speaks of a revision that is no longer wanted, so it changed nothing.',
};
