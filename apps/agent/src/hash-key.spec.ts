import { expect, it } from '@jest/globals';
import { readHashKey } from './hash-key.js';

it('takes a blank hash key for none, and refuses a short one without showing it', () => {
  expect(readHashKey({ CANDOR_HASH_KEY: ' ' })).toBeUndefined();
  expect(readHashKey({ CANDOR_HASH_KEY: '0123456789abcdef\n' })).toBe('0123456789abcdef');
  expect(() => readHashKey({ CANDOR_HASH_KEY: 'hunter2' })).toThrow(/^(?!.*hunter2).*at least 16 characters/);
});
