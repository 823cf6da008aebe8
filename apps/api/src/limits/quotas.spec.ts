import { describe, expect, it } from '@jest/globals';
import { OpenLimiter, RateLimiter } from './quotas.js';

function granted(limiter: RateLimiter, key: string, nowMs: number) {
  for (let count = 0; ; count++) {
    try {
      limiter.spend(key, nowMs);
    } catch {
      return count;
    }
  }
}

describe('quotas', () => {
  it('allow each token a burst of ten seconds, then its rate', () => {
    const limiter = new RateLimiter(5);
    expect(granted(limiter, 'one', 0)).toBe(50);
    expect(granted(limiter, 'one', 1000)).toBe(5);
    expect(granted(limiter, 'other', 1000)).toBe(50);
    expect(granted(limiter, 'one', 3_600_000)).toBe(50);
  });

  it('free a place that is given back', () => {
    const limiter = new OpenLimiter(1, 'subscriptions');
    const release = limiter.take('one');
    limiter.take('other');
    expect(() => limiter.take('one')).toThrow('This token may have 1 subscriptions open');
    release();
    expect(() => limiter.take('one')).not.toThrow();
  });
});
