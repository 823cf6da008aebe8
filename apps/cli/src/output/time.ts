import { formatDuration, type Instant } from '#domain/time';

/** To the second, in UTC, in the form that `--at` reads back. */
export function formatTime(time: Instant | string): string {
  return new Date(time).toISOString().replace(/\.\d+Z$/, 'Z');
}

export function formatElapsed(ms: number): string {
  return formatDuration(Math.max(0, Math.floor(ms / 1000) * 1000));
}

export function formatAge(time: string, now: Instant): string {
  return formatElapsed(now - Date.parse(time));
}
