import { describe, expect, it } from '@jest/globals';
import { latestTime, shiftTimes } from './timestamps.js';

const NOON = '2026-03-01T12:00:00Z';

describe('the times in an object', () => {
  it('shift, except where they identify a template', () => {
    const template = { metadata: { annotations: { restartedAt: NOON } } };
    const object = {
      spec: { template },
      status: { conditions: [{ lastTransitionTime: NOON, reason: null }] },
    };
    expect(shiftTimes(object, 1500)).toEqual({
      spec: { template },
      status: { conditions: [{ lastTransitionTime: '2026-03-01T12:00:01.500Z', reason: null }] },
    });
  });

  it('end with the last thing that happened, not with a deadline', () => {
    const metadata = { creationTimestamp: '2026-03-01T11:00:00Z', deletionTimestamp: '2026-03-01T13:00:00Z' };
    const status = { notAfter: '2027-01-01T00:00:00Z', conditions: [{ lastTransitionTime: NOON }] };
    expect(latestTime({ metadata, status })).toBe(Date.parse(NOON));
  });
});
