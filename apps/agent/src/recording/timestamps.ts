import type { Instant } from '#domain/time';

const TIMESTAMP = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z$/;
/** A time in a template, such as that of `kubectl rollout restart`, is part of the template's identity. */
const KEPT_AS_WRITTEN = new Set(['annotations', 'labels', 'template', 'data', 'env']);
/** The other times of an object include deadlines and expiries, which lie ahead. */
const PAST_TIME =
  /^(creationTimestamp|renewTime|eventTime|startedAt|finishedAt|completionTime|last\w*Time(stamp)?)$/;

/** A copy in which all that Kubernetes timed happened `byMs` later. */
export function shiftTimes<T>(value: T, byMs: number): T {
  if (typeof value === 'string') {
    const at = TIMESTAMP.test(value) ? Date.parse(value) : NaN;
    return at > 0 ? (new Date(at + byMs).toISOString() as T) : value;
  }
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map((item: unknown) => shiftTimes(item, byMs)) as T;
  const shifted = Object.entries(value).map(([key, inner]: [string, unknown]) => [
    key,
    KEPT_AS_WRITTEN.has(key) ? inner : shiftTimes(inner, byMs),
  ]);
  return Object.fromEntries(shifted) as T;
}

/** The last thing known to have happened to an object, or 0. */
export function latestTime(value: unknown): Instant {
  if (typeof value !== 'object' || value === null) return 0;
  return Object.entries(value).reduce((latest, [key, inner]: [string, unknown]) => {
    const own = typeof inner === 'string' && PAST_TIME.test(key) ? Date.parse(inner) : latestTime(inner);
    return own > latest ? own : latest;
  }, 0);
}
