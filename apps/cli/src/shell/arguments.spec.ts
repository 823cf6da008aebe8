import { describe, expect, it } from '@jest/globals';
import {
  choicesArgument,
  integerArgument,
  textArgument,
  timeArgument,
  timeoutArgument,
} from './arguments.js';

describe('arguments', () => {
  it.each([
    '2026-03-01T14:02:00Z',
    '2026-03-01t14:02z',
    '2026-03-01 14:02 UTC',
    '2026-03-01T19:32:00.000+05:30',
    '2026-03-01T09:02:00-0500',
  ])('reads the time %s', (text) => {
    expect(timeArgument(text)).toBe(Date.UTC(2026, 2, 1, 14, 2));
  });

  it.each(['2026-03-01T14:02:00', '2026-03-01', '2026-02-30T00:00:00Z', '01/02/2026', '14:02', '15', ''])(
    'does not guess at the time %j',
    (text) => {
      expect(() => timeArgument(text)).toThrow('with its zone');
    },
  );

  it('reads an age', () => {
    const before = Date.now();
    const at = timeArgument('15m ago') + 900_000;
    expect(at).toBeGreaterThanOrEqual(before);
    expect(at).toBeLessThanOrEqual(Date.now());
  });

  it.each(['600', '0s', '30d', '-1m'])('refuses the timeout %s', (text) => {
    expect(() => timeoutArgument(text)).toThrow('Give');
  });

  it.each(['0', '1.5', '1e3', '', '99999999999'])('refuses the revision %j', (text) => {
    expect(() => integerArgument(1)(text)).toThrow('whole number');
  });

  it('refuses what an unset variable leaves', () => {
    expect(() => textArgument('')).toThrow('unset');
  });

  it('reads choices in any case, repeated or with commas', () => {
    const read = choicesArgument(['FAILED', 'ARTIFACT_READY', 'RUNNING']);
    expect(read('failed, artifact-ready', ['RUNNING'])).toEqual(['RUNNING', 'FAILED', 'ARTIFACT_READY']);
    expect(() => read('pending')).toThrow('failed, artifact_ready, running');
  });
});
