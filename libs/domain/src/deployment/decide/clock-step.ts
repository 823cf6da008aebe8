import { type Instant, isFuture } from '../../time.js';
import type { DeadlinesMoved } from '../facts.js';
import { nextDeadlines } from '../queries.js';
import type { DeploymentState } from '../state.js';

/**
 * What must be on record before any other decision, so that a step of the clock is not taken for time that passed.
 * `skippedMs` is how far the clock has stepped forward since the stream's last event.
 */
export function decideClockStep(state: DeploymentState, now: Instant, skippedMs: number): DeadlinesMoved[] {
  if (isFuture(state.lastRecordedAt, now)) return [moved(now - state.lastRecordedAt)];
  if (skippedMs === 0) return [];
  const { work, runtime } = nextDeadlines(state);
  return work === null && runtime === null ? [] : [moved(skippedMs)];
}

const moved = (byMs: number): DeadlinesMoved => ({ type: 'DeadlinesMoved', data: { byMs } });
