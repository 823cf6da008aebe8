import { Injectable } from '@nestjs/common';
import { SETTINGS } from '#config/schema';
import { Settings } from '#config/settings';
import { Database } from '#database/database';
import { confirmationStream, receiptStream } from '#domain/events/streams';
import { type Instant, isFuture, MINUTE_MS } from '#domain/time';
import { Engine } from '#engine/engine';
import type { EventLog } from '#events/event-log';
import { Duty } from '#host/duty';
import { readClusters } from '#read-models/statuses/clusters';
import { pause } from '#timing/pause';

const MAX_INTERVAL_MS = 10 * MINUTE_MS;

/** Drops the events recorded before an instant. It searches by halves, so times of a wrong clock count as old. */
export async function truncateBefore(
  log: EventLog,
  stream: string,
  instant: Instant,
  now: Instant,
): Promise<void> {
  const isOld = (recordedAt: Instant): boolean => recordedAt < instant || isFuture(recordedAt, now);
  const firstFrom = async (version: number): Promise<{ version: number; recordedAt: Instant } | undefined> =>
    (await log.readStream({ stream, afterVersion: version - 1 }, 1))[0];
  const first = await firstFrom(1);
  if (!first || !isOld(first.recordedAt)) return;
  let old = first.version;
  let kept = ((await log.readLast(stream))?.version ?? old) + 1;
  while (kept - old > 1) {
    const middle = Math.floor((old + kept) / 2);
    if (isOld((await firstFrom(middle))?.recordedAt ?? instant)) old = middle;
    else kept = middle;
  }
  await log.truncate(stream, kept);
}

/** Every gap between confirmations is an event of its own, so dropping old ones changes no past phase. */
@Injectable()
export class DropOldConfirmations extends Duty {
  private readonly keepMs: number;

  constructor(
    private readonly database: Database,
    private readonly engine: Engine,
    { env }: Settings,
  ) {
    super();
    this.keepMs = SETTINGS.retention.keepConfirmationsMs.read(env);
  }

  async run(signal: AbortSignal): Promise<void> {
    const {
      database,
      engine: { clock, log },
      keepMs,
    } = this;
    while (!signal.aborted) {
      for (const { name, confirmedAt } of (await readClusters(database)).values()) {
        if (signal.aborted) return;
        // A cluster's last confirmation stays, however old, so that a rebuild finds it.
        const before = Math.min(clock.now() - keepMs, confirmedAt ?? Infinity);
        for (const stream of [confirmationStream(name), receiptStream(name)]) {
          await truncateBefore(log, stream, before, clock.now());
        }
      }
      await pause(Math.min(keepMs, MAX_INTERVAL_MS), signal);
    }
  }
}
