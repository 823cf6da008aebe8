import { InvalidArgumentError } from 'commander';
import { DAY_MS, type Instant, parseDuration } from '#domain/time';

/** Timers overflow past 24.8 days, and then fire at once. */
const LONGEST_TIMEOUT_MS = 24 * DAY_MS;
const LARGEST_GRAPHQL_INT = 2 ** 31 - 1;
const ZONED_TIME = /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|UTC|[+-]\d\d:?\d\d)$/i;

export function durationArgument(text: string): number {
  const ms = parseDuration(text);
  if (ms === null)
    throw new InvalidArgumentError('Give a duration with its unit, such as 90s, 10m or 1h30m.');
  return ms;
}

export function timeoutArgument(text: string): number {
  const ms = durationArgument(text);
  if (ms === 0 || ms > LONGEST_TIMEOUT_MS)
    throw new InvalidArgumentError('Give more than 0s and at most 24d.');
  return ms;
}

export function secondsArgument(text: string): number {
  const seconds = Math.ceil(durationArgument(text) / 1000);
  if (seconds > LARGEST_GRAPHQL_INT) throw new InvalidArgumentError('That is too long.');
  return seconds;
}

/** A time with its zone, or an age such as `15m` or `15m ago`. A time without a zone would be a guess. */
export function timeArgument(text: string): Instant {
  const trimmed = text.trim();
  if (trimmed === 'now') return Date.now();
  const age = parseDuration(trimmed.replace(/ ago$/, ''));
  if (age !== null && age <= Date.now()) return Date.now() - age;
  const [, day = '', time = '', zone = ''] = ZONED_TIME.exec(trimmed) ?? [];
  const instant = Date.parse(`${day}T${time}${/^[zu]/i.test(zone) ? 'Z' : zone}`);
  // Date.parse takes February 30 for a day in March.
  if (!Number.isNaN(instant) && new Date(day).toISOString().startsWith(day)) return instant;
  throw new InvalidArgumentError(
    'Give a time with its zone, such as 2026-03-01T14:02:00Z, or an age, such as 15m.',
  );
}

export function integerArgument(least: number): (text: string) => number {
  return (text) => {
    const value = /^\d+$/.test(text.trim()) ? Number(text) : NaN;
    if (value >= least && value <= LARGEST_GRAPHQL_INT) return value;
    throw new InvalidArgumentError(`Give a whole number, ${least} or more.`);
  };
}

/** An unset shell variable gives an empty argument, which must not pass for "any". */
export function textArgument(text: string): string {
  if (text.trim() === '') throw new InvalidArgumentError('It is empty. Is a shell variable unset?');
  return text;
}

/** For an option where letting the last one win would silently drop a condition. */
export function onceArgument(text: string, earlier?: string): string {
  if (earlier !== undefined) throw new InvalidArgumentError('Give this option only once.');
  return textArgument(text);
}

/** For an option that may be repeated. */
export function repeatedArgument(text: string, earlier: string[] = []): string[] {
  return [...earlier, textArgument(text)];
}

/** One of an enum's values, in any case. */
export function choiceArgument<Value extends string>(values: readonly Value[]): (text: string) => Value {
  return (text) => {
    const value = values.find((known) => known === text.trim().toUpperCase().replaceAll('-', '_'));
    if (value) return value;
    throw new InvalidArgumentError(`Choose from ${values.join(', ').toLowerCase()}.`);
  };
}

/** Several of an enum's values: repeated, or with commas between them. */
export function choicesArgument<Value extends string>(
  values: readonly Value[],
): (text: string, earlier?: Value[]) => Value[] {
  return (text, earlier = []) => [...earlier, ...text.split(',').map(choiceArgument(values))];
}

export function urlArgument(text: string): string {
  if (/^https?:\/\//i.test(text) && URL.canParse(text)) return text;
  throw new InvalidArgumentError('Give an http:// or https:// address.');
}
