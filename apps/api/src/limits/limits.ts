import { CandorError } from '#domain/errors';
import { SECOND_MS } from '#domain/time';
import { durationSetting, type Env, integerSetting } from '#host/settings';

/** docs/settings.md explains each. Those that count by token do so in each API process. */
export interface Limits {
  bodyBytes: number;
  batchItems: number;
  queryCost: number;
  requestsPerSecond: number;
  subscriptionsPerToken: number;
  slowSubscriberMs: number;
}

const MEBIBYTE = 1024 * 1024;

export const MAX_QUERY_CHARACTERS = 65_536;
export const MAX_QUERY_TOKENS = 4000;
export const MAX_QUERY_DEPTH = 20;
export const MAX_QUERY_ALIASES = 100;
export const MAX_QUERY_FIELDS = 2000;
/** The end of a snapshot names every deployment of its cluster. */
export const MAX_LIST_ITEMS = 200_000;
export const MAX_SOCKET_MESSAGE_BYTES = MEBIBYTE;

export function readLimits(env: Env): Limits {
  const count = (name: string, fallback: number): number => integerSetting(env, name, fallback, { min: 1 });
  return {
    bodyBytes: integerSetting(env, 'CANDOR_MAX_BODY_BYTES', 16 * MEBIBYTE, {
      min: 1024,
      max: 256 * MEBIBYTE,
    }),
    batchItems: count('CANDOR_MAX_BATCH_ITEMS', 10_000),
    queryCost: count('CANDOR_MAX_QUERY_COST', 250_000),
    requestsPerSecond: count('CANDOR_MAX_REQUESTS_PER_SECOND', 1000),
    subscriptionsPerToken: count('CANDOR_MAX_SUBSCRIPTIONS', 1000),
    slowSubscriberMs: durationSetting(env, 'CANDOR_SLOW_SUBSCRIBER_AFTER', 15 * SECOND_MS, { min: 100 }),
  };
}

export function limitExceeded(reason: string, message: string, field?: string): CandorError {
  return new CandorError('LIMIT_EXCEEDED', message, { reason, ...(field && { field }) });
}
