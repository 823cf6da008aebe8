import { Counter } from 'prom-client';
import { claimCheckpoint } from '#database/read-models/checkpoint';
import { PROJECTED_CHANNEL } from '#database/read-models/schema';
import { SECOND_MS } from '#domain/time';
import { checkedLog } from '#engine/fold/checked-log';
import { CheckpointMoved, Projection } from '#engine/fold/projection';
import { StallWatch } from '#engine/fold/stall-watch';
import { PostgresLog } from '#events/postgres/postgres-log';
import type { Host } from '#host/host';
import { Wakeup } from '#timing/wakeup';
import type { Duty } from '../duty.js';
import { ensureReadModels } from '../rebuild/ensure-read-models.js';
import type { Bursts } from './bursts.js';
import { recordClockSetBack } from './clock-watch.js';

const POLL_MS = 250;
const MAX_HEARTBEAT_MS = 5 * SECOND_MS;

/** The duty that keeps the live read models current. */
export function projectionDuty({ metrics }: Host, bursts: Bursts): Duty {
  const counter = (name: string, help: string): Counter => new Counter({ name, help, registers: [metrics] });
  const projected = counter('candor_projected_events_total', 'Events folded into the read models');
  const unfoldable = counter('candor_unfoldable_events_total', 'Events that could not be folded');

  return async function project(host, signal, leaseToken) {
    const { clock, database, log, logger, settings } = host;
    await ensureReadModels(host, signal);
    const checkpoint = await claimCheckpoint(database, leaseToken);
    if (!checkpoint) throw new CheckpointMoved();

    const projection = await Projection.open({
      target: host.readModels,
      log: log instanceof PostgresLog ? log : checkedLog(log, checkpoint.anchor),
      clock,
      checkpoint,
      onCommit: (_, events) => {
        projected.inc(events);
        bursts.projected(events);
        database.notify(PROJECTED_CHANNEL);
      },
      onUnfoldable: ({ id, stream }, err) => {
        unfoldable.inc();
        logger.error(
          { err, eventId: id, stream },
          'An event could not be folded, so its deployment reads UNKNOWN',
        );
      },
    });

    const stalls = new StallWatch(host, projection);
    const heartbeatMs = Math.min(MAX_HEARTBEAT_MS, settings.staleAfterMs / 6);
    const wakeup = new Wakeup();
    const stopListening = log.onAppend(wakeup.ring);
    try {
      while (!signal.aborted) {
        const clockSetBack = await recordClockSetBack(host, projection, signal);
        const refreshBefore = clock.now() - heartbeatMs;
        await stalls.around(() => projection.catchUp({ signal, refreshBefore, clockSetBack }));
        await wakeup.wait(POLL_MS, signal);
      }
    } finally {
      stopListening();
    }
  };
}
