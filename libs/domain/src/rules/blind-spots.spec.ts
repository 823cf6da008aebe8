import { describe, expect, it } from '@jest/globals';
import { badRolloutReport, healthyReport, readyPod } from '../../../../test/support/observations.js';
import { fresh, running } from '../../../../test/support/verdict-stories.js';

describe('what cannot be seen', () => {
  it.each([
    ['Pod', 'FORBIDDEN', 'UNKNOWN UNREADABLE'],
    ['EndpointSlice', 'FORBIDDEN', 'UNKNOWN UNREADABLE'],
    ['Deployment', 'NOT_WATCHED', 'UNKNOWN NOT_WATCHED'],
    ['Ingress', 'UNREADABLE', 'UNKNOWN UNREADABLE'],
    ['Node', 'FORBIDDEN', 'RUNNING'],
    ['Service', 'NOT_IN_INPUT', 'RUNNING'],
  ] as const)('%s, %s: %s', (kind, cause, says) => {
    expect(running().report({ ...healthyReport(), blindSpots: [{ kind, cause }] }).says).toBe(says);
  });

  it('still names a fault in the pods when only the routes are hidden', () => {
    const blindSpots = [{ kind: 'Service', cause: 'FORBIDDEN' } as const];
    expect(fresh().report({ ...badRolloutReport(), blindSpots }).says).toBe('FAILED CRASH_LOOP');
  });

  it('never fails a revision for a silent node', () => {
    const judged = running()
      .report({ pods: [{ ...readyPod(), nodeLost: true }] })
      .wait(86_400);
    expect(judged.verdict).toMatchObject({
      phase: 'UNKNOWN',
      reason: 'NODE_UNREACHABLE',
      health: 'DEGRADED',
      podsReady: 1,
    });
  });
});
