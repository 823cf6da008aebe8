import { randomUUID } from 'node:crypto';
import type { Instant } from '#domain/time';

/** A UUID of version 7. An index of these grows at its end, where one of random ids is written all over. */
export function timeOrderedId(now: Instant): string {
  const time = Math.trunc(now).toString(16).padStart(12, '0');
  return `${time.slice(0, 8)}-${time.slice(8)}-7${randomUUID().slice(15)}`;
}
