import type { Logger } from '#config/logger';
import { decideClockSetBack } from '#domain/cluster/decide';
import { latestTimeOf } from '#domain/cluster/projected-cluster';
import { formatDuration, isFuture } from '#domain/time';
import { CLOCK_ORIGIN } from '#engine/clock';
import type { Engine } from '#engine/engine';
import type { Projection } from '#engine/fold/projection';
import { moveDeadlines } from '#engine/sweep/sweep';
import { CLOCK_SYNC_MS } from '#host/database-clock';
import { pause } from '#timing/pause';

/**
 * If the read models hold a time in the future, puts on record that the clock was set back. Gives whether it was.
 */
export async function recordClockSetBack(
  engine: Engine,
  logger: Logger,
  projection: Projection,
  signal: AbortSignal,
): Promise<boolean> {
  const { checkpoint, projectedClusters, latestRecordedAt } = projection;
  const reached = Math.max(
    checkpoint.projectedThrough,
    latestRecordedAt,
    ...projectedClusters.values().map(latestTimeOf),
  );
  if (!isFuture(reached, engine.clock.now())) return false;

  // Every process, this one included, must have read the clock again, or it could write the old time after us.
  await pause(2 * CLOCK_SYNC_MS, signal);
  const now = await engine.clock.checkedNow();
  if (!isFuture(reached, now)) return false;
  await projection.requireWriter();
  logger.warn({ by: formatDuration(reached - now) }, 'The clock of the database was set back');
  for (const name of projectedClusters.keys()) {
    await engine.clusters.decide(name, CLOCK_ORIGIN, (state, context) =>
      decideClockSetBack(state, context, reached),
    );
  }
  await moveDeadlines(engine);
  return true;
}
