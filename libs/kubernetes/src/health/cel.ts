import { Environment, EvaluationError, Optional, type ParseError } from '@marcbachmann/cel-js';
import { LRUCache } from 'lru-cache';
import { RE2JS } from 're2js';

/** Work is counted and not timed, so that a busy agent gives the same result. This much takes a few milliseconds. */
export const MAX_STEPS = 20_000;
const PATTERN_CHARS_PER_STEP = 100;
const VALUE_CHARS_PER_STEP = 1000;
const CHARS_PER_ITEM = 100;
const MAX_DURATION_CHARS = 64;
const MISSING_CODES = ['no_such_key', 'unknown_variable', 'index_out_of_bounds'];

/** A string or a comment, which must stay as it is, or else a call that loops, binds, builds or matches, a bracket or a comma. */
const TOKEN =
  /(?:[rR](?:"""[^]*?"""|'''[^]*?'''|"[^"]*"|'[^']*')|("""|'''|"|')(?:\\[^]|[^\\])*?\1|\/\/.*)|\b(all|exists|exists_one|filter|map|hex|base64|join|matches|duration)(?=\s*\()|\bbind\s*\(|[()[\]{},]/g;

/** The expression needs a field that the object does not have. */
export class MissingField extends Error {}

export type Variables = Record<string, unknown>;
export type Expression = (variables: Variables) => unknown;

let steps = 0;

function spend(count: number): void {
  steps += count;
  if (steps > MAX_STEPS) throw new Error(`it takes over ${MAX_STEPS} steps`);
}

/** A value that gets a name can be doubled, again and again, so it costs by its size. */
function weighed<T>(value: T): T {
  spend((CHARS_PER_ITEM + (typeof value === 'string' ? value.length : 0)) / VALUE_CHARS_PER_STEP);
  if (value instanceof Uint8Array) spend(value.length / VALUE_CHARS_PER_STEP);
  else if (value instanceof Optional) weighed(value.orValue(null));
  else if (typeof value === 'object' && value !== null) Object.values(value).forEach(weighed);
  return value;
}

function counted<T extends object>(items: T): T {
  spend(Object.keys(items).length);
  return weighed(items);
}

const holdsAll = (held: unknown[], wanted: unknown[]): unknown =>
  environment.evaluate('wanted.counted().all(item, item in held.counted())', { held, wanted });

const patterns = new LRUCache<string, RE2JS>({ max: 200, memoMethod: (pattern) => RE2JS.compile(pattern) });

/** The library's own uses JavaScript's patterns, which can take exponential time. */
function matches(text: string, pattern: string): boolean {
  spend(Math.ceil((text.length + pattern.length) / PATTERN_CHARS_PER_STEP));
  return patterns.memo(pattern).test(text);
}

/** The library's pattern for a duration takes cubic time. */
function shortDuration(text: string): unknown {
  if (text.length > MAX_DURATION_CHARS) throw new Error('that is too long for a duration');
  return environment.evaluate('duration(text)', { text });
}

function join(parts: string[], separator: string): string {
  if (parts.some((part) => typeof part !== 'string')) throw new Error('only text can be joined');
  spend(parts.reduce((chars, part) => chars + part.length + separator.length, 0) / PATTERN_CHARS_PER_STEP);
  return parts.join(separator);
}

function replace(text: string, from: string, to: string): string {
  return join(text.split(from), to);
}

class Sets {}

const environment: Environment = new Environment({
  unlistedVariablesAreDyn: true,
  enableOptionalTypes: true,
  homogeneousAggregateLiterals: false,
})
  .registerFunction('list.counted(): list', counted)
  .registerFunction('map.counted(): map', counted)
  .registerFunction('bytes.counted(): bytes', weighed)
  .registerFunction('list<string>.countedJoin(): string', (parts: string[]) => join(parts, ''))
  .registerFunction('list<string>.countedJoin(string): string', join)
  .registerFunction('weighed(dyn): dyn', weighed)
  .registerType('Sets', Sets)
  .registerConstant('sets', 'Sets', new Sets())
  .registerFunction('Sets.contains(list, list): bool', (_, list: unknown[], wanted: unknown[]) =>
    holdsAll(list, wanted),
  )
  .registerFunction(
    'Sets.equivalent(list, list): bool',
    (_, one: unknown[], other: unknown[]) => holdsAll(one, other) && holdsAll(other, one),
  )
  .registerFunction('Sets.intersects(list, list): bool', (_, one: unknown[], other: unknown[]) =>
    other.some((item) => holdsAll(one, [item])),
  )
  .registerFunction('string.matchesRe2(string): bool', matches)
  .registerFunction('matchesRe2(string, string): bool', matches)
  .registerFunction('shortDuration(string): google.protobuf.Duration', shortDuration)
  .registerFunction('string.replace(string, string): string', replace);

const BOUNDED_CALLS: Record<string, string> = {
  join: 'countedJoin',
  matches: 'matchesRe2',
  duration: 'shortDuration',
};

/** What stands for the commas of `cel.bind(name, value, body)`. */
const BIND_COMMAS = [', weighed(', '),'];

function bounded(source: string): string {
  const commasOfBrackets: string[][] = [];
  return source.replace(TOKEN, (token, _quote, name?: string) => {
    if (name !== undefined) return BOUNDED_CALLS[name] ?? `counted().${name}`;
    if (token === ',') return commasOfBrackets.at(-1)?.shift() ?? token;
    if (token.startsWith('bind')) commasOfBrackets.push([...BIND_COMMAS]);
    else if ('([{'.includes(token)) commasOfBrackets.push([]);
    else if (')]}'.includes(token)) commasOfBrackets.pop();
    return token;
  });
}

/** Throws with the place, if it does not parse or cannot give that type. */
export function compile(source: string, type: 'bool' | 'string'): Expression {
  try {
    environment.parse(source);
  } catch (error) {
    const { summary, range } = error as ParseError;
    throw new Error(`${summary}, at character ${(range?.start ?? 0) + 1}`, { cause: error });
  }
  const program = environment.parse(bounded(source));
  const checked = program.check();
  if (!checked.valid) throw new Error(checked.error?.summary);
  if (checked.type !== type && checked.type !== 'dyn')
    throw new Error(`it gives ${checked.type}, not ${type}`);

  return (variables) => {
    steps = 0;
    try {
      const value: unknown = program(variables);
      // CEL can pass over an error, as in `error || true`.
      spend(0);
      if (typeof value === (type === 'bool' ? 'boolean' : type)) return value;
      throw new Error(`it gives no ${type}`);
    } catch (error) {
      spend(0);
      if (!(error instanceof EvaluationError)) throw error;
      throw new (MISSING_CODES.includes(error.code) ? MissingField : Error)(error.summary);
    }
  };
}

/** CEL's integers are BigInts. Kubernetes takes a null for a field that is not set. */
export function variablesOf(object: object): Variables {
  const convert = (value: unknown): unknown => {
    if (typeof value === 'number') return Number.isInteger(value) ? BigInt(value) : value;
    if (typeof value !== 'object' || value === null) return value;
    return Array.isArray(value) ? value.map(convert) : variablesOf(value);
  };
  const kept = Object.entries(object).filter(([key, value]) => value != null && key !== 'managedFields');
  return Object.fromEntries(kept.map(([key, value]) => [key, convert(value)]));
}
