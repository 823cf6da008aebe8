import type { ProjectedAges } from '#engine/read-models';
import type { EventLog } from '#events/event-log';

/** The age of the oldest event that the read models lack; 0 when they lack none. */
export async function projectorLagMs(log: EventLog, ages: ProjectedAges): Promise<number> {
  const [next] = await log.readAll(ages.position, 1);
  return next ? Math.max(0, ages.now - next.recordedAt) : 0;
}
