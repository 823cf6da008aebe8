/** Milliseconds since the Unix epoch. On the server's clock, unless the field says that Kubernetes wrote it. */
export type Instant = number;

export const SECOND_MS = 1000;
export const MINUTE_MS = 60 * SECOND_MS;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;

/** How far a recorded time may be ahead of the clock before it shows that one of the two is wrong. */
export const CLOCK_TOLERANCE_MS = 5 * SECOND_MS;

export const isFuture = (at: Instant, now: Instant): boolean => at > now + CLOCK_TOLERANCE_MS;

/** Hides a clock's small steps back. Following a time that is far ahead would spread the wrong clock's error. */
export const notBefore = (previous: Instant, now: Instant): Instant =>
  isFuture(previous, now) ? now : Math.max(previous, now);

const UNIT_MS: Record<string, number> = { ms: 1, s: SECOND_MS, m: MINUTE_MS, h: HOUR_MS, d: DAY_MS };

/** Reads `500ms`, `30s`, `1.5h` or `1h30m`. A bare number is ambiguous, so it gives null like any other text. */
export function parseDuration(text: string): number | null {
  const trimmed = text.trim();
  if (!/^(\d+(\.\d+)?(ms|s|m|h|d))+$/.test(trimmed)) return null;
  let total = 0;
  for (const [, amount, unit = ''] of trimmed.matchAll(/([\d.]+)(ms|s|m|h|d)/g)) {
    total += Number(amount) * (UNIT_MS[unit] ?? 0);
  }
  return Math.round(total);
}

/** The two largest units of a duration: `45s`, `2m5s`, `3h`. */
export function formatDuration(ms: number): string {
  if (ms > 0 && ms < SECOND_MS) return `${Math.round(ms)}ms`;
  const seconds = Math.max(0, Math.floor(ms / SECOND_MS));
  const parts = [
    [Math.floor(seconds / 86_400), 'd'],
    [Math.floor(seconds / 3600) % 24, 'h'],
    [Math.floor(seconds / 60) % 60, 'm'],
    [seconds % 60, 's'],
  ] as const;
  const first = parts.findIndex(([amount]) => amount > 0);
  if (first < 0) return '0s';
  return parts
    .slice(first, first + 2)
    .map(([amount, unit]) => (amount > 0 ? `${amount}${unit}` : ''))
    .join('');
}
