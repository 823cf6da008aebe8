import { badInput } from '#domain/errors';
import type { Position } from '#domain/events/envelope';

const DIGITS = 15;

/** For logs that number their events 1, 2, 3… Padded, so that positions sort as strings. */
export const toPosition = (count: number): Position => String(count).padStart(DIGITS, '0');

export function toCount(position: Position | null): number {
  if (position === null) return 0;
  if (position.length === DIGITS && /^\d+$/.test(position)) return Number(position);
  throw badInput('cursor', 'is not a position in this log');
}
