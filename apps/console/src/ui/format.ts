const SECOND_MS = 1_000;
const MINUTE_MS = 60 * SECOND_MS;
const HOUR_MS = 60 * MINUTE_MS;
const DAY_MS = 24 * HOUR_MS;

const UNITS = [
  ['d', DAY_MS],
  ['h', HOUR_MS],
  ['m', MINUTE_MS],
  ['s', SECOND_MS],
] as const;

/** Whole units, largest first: `2m 5s`, or `2m` with one unit. */
export function formatAge(ms: number, units: 1 | 2 = 1): string {
  const largest = UNITS.findIndex(([, size]) => ms >= size);
  if (largest < 0) return '0s';
  let rest = ms;
  const parts = UNITS.slice(largest, largest + units).flatMap(([unit, size]) => {
    const count = Math.floor(rest / size);
    rest %= size;
    return count > 0 ? [`${count}${unit}`] : [];
  });
  return parts.join(' ');
}

/** A measured time, which keeps its precision when it is short. */
export function formatDuration(ms: number): string {
  if (ms < SECOND_MS) return `${Math.max(0, Math.floor(ms))}ms`;
  return ms < 10 * SECOND_MS ? `${Math.floor(ms / 100) / 10}s` : formatAge(ms, 2);
}

const COUNT = new Intl.NumberFormat('en');
const CLOCK = new Intl.DateTimeFormat('en', { timeStyle: 'medium', hourCycle: 'h23' });
const DAY = new Intl.DateTimeFormat('en', { month: 'short', day: 'numeric' });
const FULL = new Intl.DateTimeFormat('en', { dateStyle: 'medium', timeStyle: 'long', hourCycle: 'h23' });

export const formatCount = (count: number): string => COUNT.format(count);
export const formatInstant = (at: number): string => FULL.format(at);

/** The time of day, with the date unless it is today. */
export function formatClock(at: number, now: number): string {
  const today = new Date(at).toDateString() === new Date(now).toDateString();
  return today ? CLOCK.format(at) : `${DAY.format(at)}, ${CLOCK.format(at)}`;
}

export const plural = (count: number, one: string, many = `${one}s`): string =>
  `${formatCount(count)} ${count === 1 ? one : many}`;

/** `IMAGE_PULL_FAILED` becomes `Image pull failed`. */
export function humanize(constant: string): string {
  const words = constant.replaceAll('_', ' ').toLowerCase();
  return words.charAt(0).toUpperCase() + words.slice(1);
}
