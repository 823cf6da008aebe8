import { sameJson } from '../same-json.js';

export type Values = Record<string, unknown>;

export const isValues = (value: unknown): value is Values =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** A JSON merge patch: objects merge, null removes, and anything else replaces. */
export function mergeValues(base: Values, patch: Values): Values {
  const merged = new Map(Object.entries(base));
  for (const [key, value] of Object.entries(patch)) {
    const earlier = merged.get(key);
    if (value === null) merged.delete(key);
    else merged.set(key, isValues(value) ? mergeValues(isValues(earlier) ? earlier : {}, value) : value);
  }
  return Object.fromEntries(merged);
}

/** The paths at which they differ, such as `storage.size`. */
export function changedPaths(before: Values, after: Values): string[] {
  return Object.keys({ ...before, ...after })
    .sort()
    .flatMap((key) => {
      const [was, is] = [before[key], after[key]];
      if (isValues(was) && isValues(is)) return changedPaths(was, is).map((path) => `${key}.${path}`);
      return sameJson(was, is) ? [] : key;
    });
}

/** Each string in a JSON value, with its path. */
export function stringsIn(value: unknown, path = ''): [path: string, text: string][] {
  if (typeof value === 'string') return [[path, value]];
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, child]) => stringsIn(child, path ? `${path}.${key}` : key));
}
