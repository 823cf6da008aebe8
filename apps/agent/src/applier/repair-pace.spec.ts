import { describe, expect, it } from '@jest/globals';
import { RepairPace } from './repair-pace.js';

describe('RepairPace', () => {
  it('slows down for the one deployment that keeps drifting, until it has been quiet', () => {
    const pace = new RepairPace(5, 30);
    const delays = Array.from({ length: 9 }, (_, at) => {
      pace.note('fought', at);
      return pace.delayMs('fought', at);
    });
    expect(delays).toEqual([5, 5, 5, 5, 5, 10, 20, 30, 30]);
    expect(pace.delayMs('calm', 9)).toBe(5);
    expect(pace.delayMs('fought', 100)).toBe(5);
  });
});
