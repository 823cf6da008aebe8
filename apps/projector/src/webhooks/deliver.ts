import {
  claimDeliveries,
  type ClaimedDelivery,
  DELIVERIES_CHANNEL,
  type DeliveryOutcome,
  dropDeliveriesBefore,
  recordOutcome,
} from '#database/operational/webhooks/deliveries';
import { DAY_MS, formatDuration, HOUR_MS, SECOND_MS } from '#domain/time';
import type { Clock } from '#engine/clock';
import type { Host } from '#host/host';
import { durationSetting, type Env, integerSetting, listSetting } from '#host/settings';
import { Wakeup } from '#timing/wakeup';
import type { Duty } from '../duty.js';
import { AddressGuard, ALLOW_SETTING, RefusedAddress } from './address-guard.js';
import { post } from './post.js';

const POLL_MS = 500;
const MAX_RETRY_PAUSE_MS = HOUR_MS;

interface DeliverySettings {
  guard: AddressGuard;
  timeoutMs: number;
  firstRetryMs: number;
  maxAttempts: number;
  keepMs: number;
}

function readDeliverySettings(env: Env): DeliverySettings {
  return {
    guard: new AddressGuard(listSetting(env, ALLOW_SETTING)),
    timeoutMs: durationSetting(env, 'CANDOR_WEBHOOK_TIMEOUT', 10 * SECOND_MS, { min: 100, max: HOUR_MS }),
    firstRetryMs: durationSetting(env, 'CANDOR_WEBHOOK_RETRY_AFTER', 5 * SECOND_MS, { min: 10 }),
    maxAttempts: integerSetting(env, 'CANDOR_WEBHOOK_ATTEMPTS', 15, { min: 1 }),
    keepMs: durationSetting(env, 'CANDOR_WEBHOOK_KEEP', 14 * DAY_MS),
  };
}

/** Each target has one request in flight at a time, apart from all others, so that a dead one delays only itself. */
export function deliveryDuty({ settings: { env } }: Host): Duty {
  const settings = readDeliverySettings(env);

  return async function deliver({ clock, database, logger }, signal) {
    const sending = new Map<string, Promise<void>>();
    const wakeup = new Wakeup();
    const stopListening = database.listen(DELIVERIES_CHANNEL, wakeup.ring);
    const send = async (delivery: ClaimedDelivery): Promise<void> => {
      try {
        await recordOutcome(database, delivery.id, await attempt(delivery, settings, clock, signal));
      } catch (err) {
        logger.warn(
          { err, deliveryId: delivery.id },
          'The outcome of a delivery was lost, so it will be sent again',
        );
      }
      sending.delete(delivery.webhookId);
      wakeup.ring();
    };

    try {
      for (let tidiedAt = 0; !signal.aborted; await wakeup.wait(POLL_MS, signal)) {
        const now = clock.now();
        const retryAt = now + settings.timeoutMs + settings.firstRetryMs;
        for (const delivery of await claimDeliveries(database, { now, retryAt, busy: [...sending.keys()] })) {
          sending.set(delivery.webhookId, send(delivery));
        }
        if (now - tidiedAt > HOUR_MS)
          await dropDeliveriesBefore(database, (tidiedAt = now) - settings.keepMs);
      }
    } finally {
      stopListening();
      await Promise.all(sending.values());
    }
  };
}

async function attempt(
  delivery: ClaimedDelivery,
  settings: DeliverySettings,
  clock: Clock,
  signal: AbortSignal,
): Promise<DeliveryOutcome> {
  const failure = (lastError: string, lastStatusCode: number | null, final = false): DeliveryOutcome => {
    const pauseMs = Math.min(settings.firstRetryMs * 2 ** (delivery.attempts - 1), MAX_RETRY_PAUSE_MS);
    return final || delivery.attempts >= settings.maxAttempts
      ? { state: 'FAILED', nextAttemptAt: null, lastStatusCode, lastError }
      : { state: 'PENDING', nextAttemptAt: clock.now() + pauseMs, lastStatusCode, lastError };
  };
  const timeout = AbortSignal.timeout(settings.timeoutMs);
  try {
    const code = await post(delivery, settings.guard, AbortSignal.any([signal, timeout]));
    if (code >= 200 && code < 300)
      return { state: 'DELIVERED', nextAttemptAt: null, lastStatusCode: code, lastError: null };
    if (code >= 300 && code < 400)
      return failure('The receiver redirected, and redirects are not followed', code, true);
    return failure(`The receiver answered ${code}`, code);
  } catch (error) {
    if (error instanceof RefusedAddress) return failure(error.message, null, true);
    if (timeout.aborted) return failure(`No answer within ${formatDuration(settings.timeoutMs)}`, null);
    return failure(`Could not connect (${(error as NodeJS.ErrnoException).code ?? 'unknown cause'})`, null);
  }
}
