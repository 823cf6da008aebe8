import { describe, expect, it } from '@jest/globals';
import { ServerClock } from './server-clock.js';

describe('the server clock', () => {
  it('takes the tightest recent bound, so that one slow answer does not age the view', () => {
    const clock = new ServerClock();
    clock.observe(1_000_000, 1010);
    clock.observe(1_002_000, 6000);
    expect(clock.toServerTime(7010)).toBe(1_006_000);
  });

  it('dates a proof from before the first answer', () => {
    const clock = new ServerClock();
    clock.observe(1_000_000, 5000);
    expect(clock.toServerTime(2000)).toBe(997_000);
  });

  it('does not make a proof young because the machine slept after it', () => {
    const clock = new ServerClock();
    clock.observe(1_000_000, 1000);
    clock.observe(4_600_000, 3000);
    expect(clock.toServerTime(2000)).toBe(1_001_000);
    expect(clock.toServerTime(4000)).toBe(4_601_000);
  });

  it('follows at once a server whose time is earlier than the request', () => {
    const clock = new ServerClock();
    clock.observe(9_000_000, 10, 0);
    clock.observe(1_000_000, 5010, 5000);
    expect(clock.toServerTime(6010)).toBe(1_001_000);
  });

  it('follows a server whose clock was set back', () => {
    const clock = new ServerClock();
    clock.observe(9_000_000, 0);
    for (let at = 1000; at <= 5000; at += 1000) clock.observe(1_000_000 + at, at);
    expect(clock.toServerTime(6000)).toBe(1_006_000);
  });
});
