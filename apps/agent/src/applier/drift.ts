import { imagesOf } from './images.js';
import { FIELD_MANAGER, isRecord, refOf, titleOf, type KubeObject } from './objects.js';

/** One object's departure from its revision. It names fields, never their values, which may be credentials. */
export interface Drift {
  object: string;
  change: 'DELETED' | 'CHANGED';
  fields: string[];
  manager?: string;
  images?: string[];
}

const MAX_FIELDS_NAMED = 20;

/** `repaired` is what a dry run says that the apply would leave, so defaults and webhooks are not drift. */
export function driftBetween(live: KubeObject, repaired: KubeObject): Drift | null {
  const fields = changedPaths(comparable(live), comparable(repaired), '');
  if (fields.length === 0) return null;
  const manager = lastManager(live);
  return {
    object: titleOf(refOf(live)),
    change: 'CHANGED',
    fields: fields.slice(0, MAX_FIELDS_NAMED),
    ...(manager && { manager }),
    ...(fields.some((field) => field.endsWith('.image')) && { images: imagesOf(live) }),
  };
}

/** All of an object that an apply can change. */
export function comparable({ status, metadata, ...body }: KubeObject): Record<string, unknown> {
  return { ...body, metadata: { labels: metadata.labels, annotations: metadata.annotations } };
}

function changedPaths(before: unknown, after: unknown, path: string): string[] {
  const [one, other] = [childrenOf(before), childrenOf(after)];
  if (!one || !other) return JSON.stringify(before) === JSON.stringify(after) ? [] : [path];
  return [...new Set([...one.keys(), ...other.keys()])].flatMap((key) =>
    changedPaths(one.get(key), other.get(key), path ? `${path}.${key}` : key),
  );
}

/** A list of uniquely named items is compared by name. Any other list is one value. */
function childrenOf(value: unknown): Map<string, unknown> | null {
  if (isRecord(value)) return new Map(Object.entries(value));
  if (!Array.isArray(value)) return null;
  const named = new Map<string, unknown>();
  for (const item of value) if (isRecord(item) && typeof item.name === 'string') named.set(item.name, item);
  return named.size === value.length ? named : null;
}

function lastManager({ metadata }: KubeObject): string | undefined {
  return (metadata.managedFields ?? [])
    .filter(({ manager, subresource }) => manager !== FIELD_MANAGER && subresource !== 'status')
    .sort((a, b) => (a.time ?? '').localeCompare(b.time ?? ''))
    .at(-1)?.manager;
}
