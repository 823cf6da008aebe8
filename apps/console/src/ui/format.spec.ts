import { expect, it } from '@jest/globals';
import { formatAge, formatDuration } from './format.js';

it.each([
  [-400, '0s', '0ms'],
  [999, '0s', '999ms'],
  [1_250, '1s', '1.2s'],
  [59_999, '59s', '59s'],
  [125_000, '2m', '2m 5s'],
  [3_605_000, '1h', '1h'],
  [93_600_000, '1d', '1d 2h'],
])('%d ms is %s old, and took %s', (ms, age, duration) => {
  expect([formatAge(ms), formatDuration(ms)]).toEqual([age, duration]);
});
