import { EventEmitter } from 'node:events';
import { afterEach, beforeEach, expect, it, jest } from '@jest/globals';
import { LargeReports } from './large-reports.js';

beforeEach(() => void jest.useFakeTimers());
afterEach(() => void jest.useRealTimers());

it('reads four large reports at a time, the smallest first, and small ones at once', async () => {
  const reports = new LargeReports();
  const read = [];
  const responses = [900, 901, 902, 903, 904, 100, 1].map((kb) => {
    const response = new EventEmitter();
    void reports.waitForTurn(kb * 1024, response).then(() => read.push(kb));
    return response;
  });
  await jest.advanceTimersByTimeAsync(0);
  expect(read.splice(0).sort()).toEqual([1, 900, 901, 902, 903]);

  responses[0].emit('close');
  await jest.advanceTimersByTimeAsync(0);
  expect(read.splice(0)).toEqual([100]);

  // The others never end, as on a slow link.
  await jest.advanceTimersByTimeAsync(2000);
  expect(read).toEqual([904]);
});
