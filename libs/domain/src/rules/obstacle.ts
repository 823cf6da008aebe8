import type { Obstacle } from '../runtime/memory.js';
import type { Instant } from '../time.js';
import type { Context } from './context.js';
import { type Finding, finding } from './finding.js';

export function failsAt({ since, limitMs }: Obstacle, { runtime, wasRunning }: Context): Instant | null {
  if (limitMs === null) return null;
  return (wasRunning ? since : Math.max(since, runtime.revision.progressAt)) + limitMs;
}

export function isFault(obstacle: Obstacle, context: Context): boolean {
  const { clock } = context;
  return (
    obstacle.fatal === true ||
    clock.hasPassed(obstacle.showsAt) ||
    clock.hasPassed(failsAt(obstacle, context))
  );
}

/** The one place where an obstacle becomes a phase. */
export function judgeObstacle(obstacle: Obstacle, context: Context): Finding {
  const { stage, reason, fatal = false, showsAt } = obstacle;
  const deadline = failsAt(obstacle, context);
  const eventId = obstacle.pod?.eventId ?? null;
  if (!isFault(obstacle, context)) {
    return finding('STARTING', { stage, eventId, failsAt: context.wasRunning ? null : deadline });
  }
  const fault = { stage, reason, eventId, rawText: obstacle.rawText ?? null };
  if (context.wasRunning) return finding('DEGRADED', { ...fault, timedOut: !fatal && showsAt === null });
  if (fatal) return finding('FAILED', fault);
  if (context.clock.hasPassed(deadline)) return finding('FAILED', { ...fault, timedOut: true });
  return finding('STARTING', { ...fault, failsAt: deadline });
}
