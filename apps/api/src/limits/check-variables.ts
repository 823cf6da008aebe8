import { DEFAULT_BATCH_ITEMS } from '#config/schema';
import { badInput } from '#domain/errors';
import { limitExceeded, MAX_KEY_CHARACTERS, MAX_LIST_ITEMS, MAX_NESTING, MAX_OBJECT_KEYS } from './limits.js';

type Path = (string | number)[];

const isNested = (value: unknown): value is object => typeof value === 'object' && value !== null;

/** JSON can carry NUL, or half of a surrogate pair, only as an escape. Most bodies have none, and need no check. */
export function mayHoldUnstorableText(json: string): boolean {
  return json.includes('\\u') && /\\u(0000|d[89a-f])/i.test(json);
}

/** PostgreSQL stores neither NUL nor a lone surrogate, and would fail late and obscurely. */
export function refuseUnstorableText(text: string, path: Path): void {
  if (text.includes('\0')) throw badInput(pathText(path), 'holds a NUL character');
  if (!text.isWellFormed()) throw badInput(pathText(path), 'holds half of a surrogate pair');
}

/** Refuses the first list, object or text that is over a limit, however deep it lies. */
export function checkValues(values: unknown, batchItems: number, checkText: boolean): void {
  const path: Path = [];
  // A sender can split a batch, but not the lists in one of its items. So a low setting does not reach those.
  const nestedItems = Math.max(batchItems, DEFAULT_BATCH_ITEMS);

  function refuseOver(amount: number, most: number, unit: string): void {
    if (amount <= most) return;
    const field = pathText(path);
    throw limitExceeded('BATCH_SIZE', `${field}: has ${amount} ${unit}, and the limit is ${most}`, field);
  }

  function checkAt(step: string | number, value: unknown, mostObjects: number): void {
    path.push(step);
    check(value, mostObjects);
    path.pop();
  }

  function check(value: unknown, mostObjects: number): void {
    if (checkText && typeof value === 'string') refuseUnstorableText(value, path);
    if (!isNested(value)) return;
    if (path.length > MAX_NESTING) throw badInput(pathText(path), `nests deeper than ${MAX_NESTING} levels`);
    if (Array.isArray(value)) {
      refuseOver(value.length, value.some(isNested) ? mostObjects : MAX_LIST_ITEMS, 'items');
      value.forEach((item, index) => checkAt(index, item, nestedItems));
      return;
    }
    const keys = Object.keys(value);
    refuseOver(keys.length, MAX_OBJECT_KEYS, 'keys');
    for (const key of keys) {
      refuseOver(key.length, MAX_KEY_CHARACTERS, 'characters in a key');
      if (checkText) refuseUnstorableText(key, path);
      checkAt(key, (value as Record<string, unknown>)[key], mostObjects);
    }
  }

  check(values, batchItems);
}

function pathText(path: Path): string {
  const text = path.map((step) => (typeof step === 'number' ? `[${step}]` : `.${step}`)).join('');
  return text.slice(1, 200) || 'variables';
}
