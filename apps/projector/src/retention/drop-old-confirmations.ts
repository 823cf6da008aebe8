import { readClusters } from '#database/read-models/clusters';
import { confirmationStream, receiptStream } from '#domain/events/streams';
import { HOUR_MS, type Instant, isFuture, MINUTE_MS, SECOND_MS } from '#domain/time';
import type { EventLog } from '#events/event-log';
import type { Host } from '#host/host';
import { durationSetting } from '#host/settings';
import { pause } from '#timing/pause';
import type { Duty } from '../duty.js';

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
export function retentionDuty({ settings }: Host): Duty {
  const keepMs = durationSetting(settings.env, 'CANDOR_KEEP_CONFIRMATIONS', HOUR_MS, { min: SECOND_MS });

  return async function dropOldConfirmations({ clock, database, log }, signal) {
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
  };
}
