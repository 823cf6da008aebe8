import type { Readiness } from '../observations/note.js';
import type { Context } from './context.js';
import { type Finding, finding } from './finding.js';
import { judgeObstacle, type Obstacle } from './obstacle.js';
import { describeNote } from './raw-text.js';
import type { TrackedResource } from './tracked-resource.js';

/** Judges an object by what its own status says. */
export function judgeReadiness(
  tracked: TrackedResource,
  readiness: Readiness,
  route: boolean,
  context: Context,
): Finding {
  const { kind, name } = tracked.resource;
  const rawText = describeNote(`${kind} ${name}`, readiness);
  switch (readiness.state) {
    case 'READY':
      return finding('RUNNING');
    case 'PAUSED':
      return finding('PAUSED', { reason: 'RESOURCE_PAUSED', rawText });
    case 'UNKNOWN':
      return finding('UNKNOWN', { stage: 'OBSERVATION', reason: 'STATUS_UNCLEAR', rawText });
    default: {
      const obstacle = (route ? routeObstacle : resourceObstacle)(tracked, readiness, context);
      return judgeObstacle({ ...obstacle, rawText }, context);
    }
  }
}

/** A route can have no endpoint before a pod is ready, so its time starts no earlier than that. */
function routeObstacle(
  tracked: TrackedResource,
  { state }: Readiness,
  { deadlines, runtime }: Context,
): Obstacle {
  const since = Math.max(tracked.since, runtime.revision.progressAt);
  const limitMs = state === 'AWAITING_ADDRESS' ? deadlines.loadBalancer : deadlines.route;
  return { stage: 'ROUTE', reason: 'NO_ROUTE', since, showsAt: since + deadlines.grace, limitMs };
}

function resourceObstacle(
  { since }: TrackedResource,
  { state }: Readiness,
  { deadlines }: Context,
): Obstacle {
  const common = { stage: 'READINESS', since, limitMs: deadlines.resource } as const;
  if (state === 'FAILED') return { ...common, reason: 'RESOURCE_FAILED', showsAt: 0, fatal: true };
  return { ...common, reason: 'RESOURCE_NOT_READY', showsAt: since + deadlines.grace };
}
