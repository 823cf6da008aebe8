import { z } from 'zod';
import { MAX_DETAIL_CHARS, MAX_NAME_CHARS, MAX_WORD_CHARS } from './limits.js';

const MAX_COUNT = 2 ** 31 - 1;
/** The last instant of the year 9999. */
const MAX_INSTANT = 253_402_300_799_999;

const isStorable = (value: string): boolean => !value.includes('\0') && value.isWellFormed();
export const text = (maxChars: number): z.ZodString =>
  z.string().max(maxChars).refine(isStorable, 'must not hold NUL or half a surrogate pair');

export const name = text(MAX_NAME_CHARS);
export const id = name.min(1).refine((value) => !(value in Object.prototype), 'is a reserved word');
export const word = text(MAX_WORD_CHARS);
export const detail = text(MAX_DETAIL_CHARS).optional();
export const count = z.int().min(0).max(MAX_COUNT);
/** On the cluster's clock. */
export const instant = z.int().min(0).max(MAX_INSTANT).optional();
export const durationMs = z.int().min(0).optional();
export const flag = z.boolean().optional();
