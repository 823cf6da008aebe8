import { CandorError } from '#domain/errors';
import { SECOND_MS } from '#domain/time';
import { durationSetting, type Env, integerSetting } from '#host/settings';

/** docs/settings.md explains each. Those that count by token do so in each API process. */
export interface Limits {
  bodyBytes: number;
  bodyValues: number;
  heldBytesPerToken: number;
  batchItems: number;
  queryCost: number;
  queryWork: number;
  requestsPerSecond: number;
  subscriptionsPerToken: number;
  slowSubscriberMs: number;
}

export const MEBIBYTE = 1024 * 1024;

const DEFAULT_BODY_BYTES = 16 * MEBIBYTE;
const DEFAULT_QUERY_COST = 250_000;
export const DEFAULT_BATCH_ITEMS = 10_000;
/** A real report has more bytes than this for each JSON value. */
const BODY_BYTES_PER_VALUE = 16;
/** Enough for the largest body with all of its values parsed, and for small requests beside it. */
const HELD_BYTES_PER_BODY_BYTE = 6;
const COST_PER_UNIT_OF_WORK = 500;

export const MAX_QUERY_CHARACTERS = 65_536;
export const MAX_QUERY_TOKENS = 4000;
export const MAX_QUERY_DEPTH = 20;
export const MAX_QUERY_ALIASES = 100;
export const MAX_QUERY_FIELDS = 2000;
/** The end of a snapshot names every deployment of its cluster. */
export const MAX_LIST_ITEMS = 200_000;
export const MAX_OBJECT_KEYS = 10_000;
export const MAX_KEY_CHARACTERS = 1024;
export const MAX_NESTING = 64;
export const MAX_REPEATED_CHARACTERS = 8 * MEBIBYTE;
export const MAX_SOCKET_MESSAGE_BYTES = MEBIBYTE;

export function readLimits(env: Env): Limits {
  const count = (name: string, fallback: number): number => integerSetting(env, name, fallback, { min: 1 });
  const bodyBytes = integerSetting(env, 'CANDOR_MAX_BODY_BYTES', DEFAULT_BODY_BYTES, {
    min: 1024,
    max: 256 * MEBIBYTE,
  });
  const queryCost = count('CANDOR_MAX_QUERY_COST', DEFAULT_QUERY_COST);
  // The limits that follow from a setting grow with it, and do not shrink: Candor's own clients must fit.
  const largestBody = Math.max(bodyBytes, DEFAULT_BODY_BYTES);
  return {
    bodyBytes,
    bodyValues: Math.floor(largestBody / BODY_BYTES_PER_VALUE),
    heldBytesPerToken: largestBody * HELD_BYTES_PER_BODY_BYTE,
    batchItems: count('CANDOR_MAX_BATCH_ITEMS', DEFAULT_BATCH_ITEMS),
    queryCost,
    queryWork: Math.floor(Math.max(queryCost, DEFAULT_QUERY_COST) / COST_PER_UNIT_OF_WORK),
    requestsPerSecond: count('CANDOR_MAX_REQUESTS_PER_SECOND', 1000),
    subscriptionsPerToken: count('CANDOR_MAX_SUBSCRIPTIONS', 1000),
    slowSubscriberMs: durationSetting(env, 'CANDOR_SLOW_SUBSCRIBER_AFTER', 15 * SECOND_MS, { min: 100 }),
  };
}

export function limitExceeded(reason: string, message: string, field?: string): CandorError {
  return new CandorError('LIMIT_EXCEEDED', message, { reason, ...(field && { field }) });
}
