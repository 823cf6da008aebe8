import type { Idempotency, UsedKey } from '../revisions/revision.js';
import type { DeploymentState } from './state.js';

/** How far back a change in the cluster is matched to a revision. */
export const RECENT_REVISIONS = 20;
export const MAX_ROLLBACK_TARGETS = 20;

/** Keeps what a fold or a report can need. The read models have the rest, for a request that names one. */
export function dropOldRevisions(state: DeploymentState): void {
  if (state.revisions.size <= RECENT_REVISIONS) return;
  const newestFirst = [...state.revisions.values()].reverse();
  const successes = newestFirst.filter(({ outcome }) => outcome === 'SUCCEEDED');
  const held = new Set([
    ...[
      ...newestFirst.slice(0, RECENT_REVISIONS),
      ...successes.slice(0, MAX_ROLLBACK_TARGETS),
      ...successes.filter(({ manifestsHash }) => manifestsHash !== null).slice(0, MAX_ROLLBACK_TARGETS),
    ].map(({ number }) => number),
    ...[...state.work, ...state.accounted].map(({ revision }) => revision),
    state.applied,
    state.driver?.revision,
    state.applyStarted,
  ]);
  for (const { number } of newestFirst) if (!held.has(number)) state.revisions.delete(number);
}

export function keyUsedBy({ data }: { data: unknown }): UsedKey | null {
  const { idempotency, revision } = (data ?? {}) as { idempotency?: Idempotency; revision: number };
  return idempotency ? { ...idempotency, revision } : null;
}
