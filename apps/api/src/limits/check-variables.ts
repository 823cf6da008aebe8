import { badInput } from '#domain/errors';
import { limitExceeded, MAX_LIST_ITEMS } from './limits.js';

const MAX_NESTING = 64;
/** Deep enough for `input.completeSnapshot.deployments`. */
const MAX_LIST_SEARCH_DEPTH = 4;

/** JSON can carry NUL, or half of a surrogate pair, only as an escape. Most bodies have none, and need no walk. */
export function mayHoldUnstorableText(json: string): boolean {
  return json.includes('\\u') && /\\u(0000|d[89a-f])/i.test(json);
}

/** PostgreSQL stores neither NUL nor a lone surrogate, and would fail late and obscurely. */
export function refuseUnstorableText(value: unknown, path: (string | number)[]): void {
  if (typeof value === 'string') {
    if (value.includes('\0')) throw badInput(pathText(path), 'holds a NUL character');
    if (!value.isWellFormed()) throw badInput(pathText(path), 'holds half of a surrogate pair');
  } else if (typeof value === 'object' && value !== null) {
    if (path.length > MAX_NESTING) throw badInput(pathText(path), `nests deeper than ${MAX_NESTING} levels`);
    for (const [key, item] of Object.entries(value)) {
      refuseUnstorableText(key, path);
      path.push(Array.isArray(value) ? Number(key) : key);
      refuseUnstorableText(item, path);
      path.pop();
    }
  }
}

/** Looks at the lengths of lists, never into them. A list of objects is a batch. */
export function refuseLongLists(value: unknown, batchItems: number, path: string[] = []): void {
  if (Array.isArray(value)) {
    const most = typeof value[0] === 'object' ? batchItems : MAX_LIST_ITEMS;
    if (value.length <= most) return;
    const field = pathText(path);
    throw limitExceeded('BATCH_SIZE', `${field}: has ${value.length} items, and the limit is ${most}`, field);
  }
  if (typeof value !== 'object' || value === null || path.length >= MAX_LIST_SEARCH_DEPTH) return;
  for (const [key, item] of Object.entries(value)) refuseLongLists(item, batchItems, [...path, key]);
}

function pathText(path: (string | number)[]): string {
  const text = path.map((step) => (typeof step === 'number' ? `[${step}]` : `.${step}`)).join('');
  return text.slice(1, 200) || 'variables';
}
