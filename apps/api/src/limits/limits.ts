import type { Env } from '#config/readers';
import { DEFAULT_BODY_BYTES, DEFAULT_QUERY_COST, SETTINGS, type SettingsOf } from '#config/schema';
import { readGroup } from '#config/setting';
import { CandorError } from '#domain/errors';

/** docs/settings.md explains each. Those that count by token do so in each API process. */
export interface Limits extends SettingsOf<'limits'> {
  bodyValues: number;
  heldBytesPerToken: number;
  queryWork: number;
}

export const MEBIBYTE = 1024 * 1024;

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
  const limits = readGroup(SETTINGS.limits, env);
  // The limits that follow from a setting grow with it, and do not shrink: Candor's own clients must fit.
  const largestBody = Math.max(limits.bodyBytes, DEFAULT_BODY_BYTES);
  return {
    ...limits,
    bodyValues: Math.floor(largestBody / BODY_BYTES_PER_VALUE),
    heldBytesPerToken: largestBody * HELD_BYTES_PER_BODY_BYTE,
    queryWork: Math.floor(Math.max(limits.queryCost, DEFAULT_QUERY_COST) / COST_PER_UNIT_OF_WORK),
  };
}

export function limitExceeded(reason: string, message: string, field?: string): CandorError {
  return new CandorError('LIMIT_EXCEEDED', message, { reason, ...(field && { field }) });
}
