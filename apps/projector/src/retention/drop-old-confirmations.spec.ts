import { describe, expect, it } from '@jest/globals';
import { MemoryLog } from '#events/memory/memory-log';
import { newEvent } from '../../../../test/support/log-contract.js';
import { truncateBefore } from './drop-old-confirmations.js';

describe('truncating by time', () => {
  it.each([
    [[10], [10, 20, 20, 30, 40]],
    [[11], [20, 20, 30, 40]],
    [[20], [20, 20, 30, 40]],
    [[21], [30, 40]],
    [[11, 31], [40]],
    [[99], [40]],
  ])('before %j keeps %j', async (instants, kept) => {
    const log = new MemoryLog();
    const stream = 'confirmations-prod';
    const events = [10, 20, 20, 30, 40].map((recordedAt) => newEvent({}, { recordedAt }));
    await log.append({ stream, expectedVersion: 0, events });
    for (const instant of instants) await truncateBefore(log, stream, instant, 100);
    expect((await log.readAll(null, 9)).map(({ recordedAt }) => recordedAt)).toEqual(kept);
  });

  it('is not held up by an event that a wrong clock dated years ahead', async () => {
    const log = new MemoryLog();
    const stream = 'confirmations-prod';
    const events = [1e12, 20, 30, 40].map((recordedAt) => newEvent({}, { recordedAt }));
    await log.append({ stream, expectedVersion: 0, events });
    await truncateBefore(log, stream, 25, 100);
    expect((await log.readAll(null, 9)).map(({ recordedAt }) => recordedAt)).toEqual([30, 40]);
  });
});
