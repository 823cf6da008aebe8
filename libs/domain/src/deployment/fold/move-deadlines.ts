import { moveRuntimeTimes } from '../../runtime/move-times.js';
import type { DeploymentState } from '../state.js';

/** Moves every instant that a deadline counts from. Those that only tell when something happened stay. */
export function moveDeadlines(state: DeploymentState, byMs: number): void {
  state.runtimeClock += byMs;
  if (state.rollout.awaitedSince !== null) state.rollout.awaitedSince += byMs;
  for (const work of state.work) {
    work.availableAt += byMs;
    work.checkedAt += byMs;
    if (work.startedAt !== null) work.startedAt += byMs;
    if (work.lease) work.lease.expiresAt += byMs;
  }
  moveRuntimeTimes(state.runtime, byMs);
}
