import { describe, expect, it } from '@jest/globals';
import { provenBy, secondsToRoundEnd } from './follow.js';

describe('a watch from 10 s that was due at 15 s', () => {
  it.each([
    ['on time proves nearly all of its length', 15_020, 14_750],
    ['late proves only its start', 17_000, 10_000],
  ])('checked %s', (_, checkedAt, proven) => {
    expect(provenBy({ startedAt: 10_000, dueAt: 15_000, checkedAt })).toBe(proven);
  });
});

describe('rounds', () => {
  it.each([
    [10_020, 5000, 5],
    [9700, 5000, 5],
    [12_000, 5000, 3],
    [13_000, 5000, 7],
    [10_020, 500, 1],
  ])('at %d ms, with rounds of %d ms, a watch lasts %d s', (now, roundMs, seconds) => {
    expect(secondsToRoundEnd(now, roundMs)).toBe(seconds);
  });

  it.each([
    [10_020, 10],
    [15_020, 5],
    [19_700, 10],
  ])('at %d ms, a watch of up to two rounds of 5 s lasts %d s', (now, seconds) => {
    expect(secondsToRoundEnd(now, 5000, 2)).toBe(seconds);
  });
});
