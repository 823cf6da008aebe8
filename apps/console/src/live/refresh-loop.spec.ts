import { afterEach, beforeEach, expect, it, jest } from '@jest/globals';
import { startRefreshLoop } from './refresh-loop.js';

beforeEach(() => void jest.useFakeTimers());
afterEach(() => void jest.useRealTimers());

function countingLoop() {
  const seen = { reads: 0 };
  return { seen, loop: startRefreshLoop(async () => void seen.reads++, 5_000) };
}

it('answers a storm of changes with one more read', async () => {
  const { seen, loop } = countingLoop();
  for (let change = 0; change < 30_000; change++) loop.request();
  await jest.advanceTimersByTimeAsync(4_000);
  expect(seen.reads).toBe(2);
});

it('reads by itself while nothing changes, until it is stopped', async () => {
  const { seen, loop } = countingLoop();
  await jest.advanceTimersByTimeAsync(10_000);
  expect(seen.reads).toBe(3);
  loop.stop();
  loop.request();
  await jest.advanceTimersByTimeAsync(10_000);
  expect(seen.reads).toBe(3);
});
