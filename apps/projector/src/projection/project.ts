import { Injectable } from '@nestjs/common';
import { Counter, Registry } from 'prom-client';
import { Logger } from '#config/logger';
import { Database } from '#database/database';
import { SECOND_MS } from '#domain/time';
import { Engine } from '#engine/engine';
import { checkedLog } from '#engine/fold/checked-log';
import { CheckpointMoved, Projection } from '#engine/fold/projection';
import { StallWatch } from '#engine/fold/stall-watch';
import { PostgresLog } from '#events/postgres/postgres-log';
import { Duty } from '#host/duty';
import { ensureReadModels } from '#read-models/rebuild/ensure-read-models';
import { claimCheckpoint } from '#read-models/statuses/checkpoint';
import { PROJECTED_CHANNEL } from '#read-models/statuses/schema';
import { Wakeup } from '#timing/wakeup';
import { Bursts } from './bursts.js';
import { recordClockSetBack } from './clock-watch.js';

const POLL_MS = 250;
const MAX_HEARTBEAT_MS = 5 * SECOND_MS;

/** Keeps the live read models current. */
@Injectable()
export class Project extends Duty {
  private readonly projected: Counter;
  private readonly unfoldable: Counter;

  constructor(
    private readonly bursts: Bursts,
    private readonly database: Database,
    private readonly engine: Engine,
    private readonly logger: Logger,
    metrics: Registry,
  ) {
    super();
    const counter = (name: string, help: string): Counter =>
      new Counter({ name, help, registers: [metrics] });
    this.projected = counter('candor_projected_events_total', 'Events folded into the read models');
    this.unfoldable = counter('candor_unfoldable_events_total', 'Events that could not be folded');
  }

  async run(signal: AbortSignal, leaseToken: number): Promise<void> {
    const { bursts, database, engine, logger, projected, unfoldable } = this;
    const { clock, log, settings } = engine;
    await ensureReadModels({ database, log }, logger, signal);
    const checkpoint = await claimCheckpoint(database, leaseToken);
    if (!checkpoint) throw new CheckpointMoved();

    const projection = await Projection.open({
      target: engine.readModels,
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

    const stalls = new StallWatch(engine, projection);
    const heartbeatMs = Math.min(MAX_HEARTBEAT_MS, settings.staleAfterMs / 6);
    const wakeup = new Wakeup();
    const stopListening = log.onAppend(wakeup.ring);
    try {
      while (!signal.aborted) {
        const clockSetBack = await recordClockSetBack(engine, logger, projection, signal);
        const refreshBefore = clock.now() - heartbeatMs;
        await stalls.around(() => projection.catchUp({ signal, refreshBefore, clockSetBack }));
        await wakeup.wait(POLL_MS, signal);
      }
    } finally {
      stopListening();
    }
  }
}
