import { expect, it } from '@jest/globals';
import { timeScale } from './time-scale.js';

const WEEK_MS = 7 * 24 * 3_600_000;

it('leaves room for a rollout of seconds beside a quiet week', () => {
  const scale = timeScale([0, 1_000, 3_000, 10_000, WEEK_MS]);
  expect(scale.positionOf(10_000)).toBeCloseTo(0.38, 2);
  for (const at of [0, 500, 3_000, 9_999, WEEK_MS]) expect(scale.instantAt(scale.positionOf(at))).toBe(at);
});

it('holds an instant outside its range at the edge', () => {
  const scale = timeScale([1_000, 2_000]);
  expect([scale.positionOf(0), scale.positionOf(5_000)]).toEqual([0, 1]);
});
