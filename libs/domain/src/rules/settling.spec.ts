import { describe, expect, it } from '@jest/globals';
import type { JudgedDeployment } from '../../../../test/support/judged-deployment.js';
import {
  healthyReport,
  readyPod,
  service,
  startingPod,
  workload,
} from '../../../../test/support/observations.js';
import {
  fresh,
  replicas,
  restartedPod,
  running,
  START,
  V2,
} from '../../../../test/support/verdict-stories.js';

describe('settling', () => {
  it('counts from when readiness was seen live, and from the cluster in a snapshot', () => {
    const live = fresh().report(healthyReport());
    expect(live.wait(14).verdict).toMatchObject({ phase: 'STARTING', nextDeadline: START + 15_000 });
    expect(live.wait(1).verdict).toMatchObject({ phase: 'RUNNING', nextDeadline: null, podsReady: 2 });
    expect(fresh().report(healthyReport(), true).says).toBe('RUNNING');
    expect(fresh().report(healthyReport({ at: START - 5000 }), true).says).toBe('STARTING');
  });

  it('takes a completed rollout for a past only if it had settled when first seen', () => {
    const seenAfter = (seconds: number) => {
      const options = { at: START - seconds * 1000 };
      const resources = [replicas({ completed: true }, options), service(options, false)];
      return fresh()
        .report({ ...healthyReport(options), resources }, true)
        .wait(120).says;
    };
    expect([seenAfter(2), seenAfter(600)]).toEqual(['FAILED NO_ROUTE', 'DEGRADED NO_ROUTE']);
  });

  it('is never green between the crashes of an app that outlives the settle time', () => {
    const judged = running(1);
    for (let restarts = 1; restarts <= 6; restarts++)
      judged.report({ pods: [restartedPod(restarts, 40)] }).wait(40);
    expect(judged.story).toEqual(['STARTING', 'RUNNING', 'DEGRADED CRASH_LOOP']);
    expect(judged.wait(600).says).toBe('RUNNING');
  });

  it('does not hold old restarts against a container that then ran for long', () => {
    const judged = running(1).report({ pods: [restartedPod(50, 86_400)] });
    expect(judged.says).toBe('DEGRADED CRASH_LOOP');
    expect(judged.wait(15).says).toBe('RUNNING');
  });

  it('applies an annotation, even to pods that had already settled', () => {
    const judged = running().report({
      resources: [workload({ ...V2, workload: { templateKey: 'v1', deadlines: { settle: 60_000 } } })],
    });
    expect(judged.wait(44).says).toBe('STARTING');
    expect(judged.wait(1).says).toBe('RUNNING');
  });

  it('keeps only unsettled pods for the next verdict', () => {
    const { runtime, now } = running(500).report({ pods: [startingPod({}, 7)] });
    expect(runtime.pods.groupsOf('shop-web', { settleMs: 30_000, now }).get('v1')).toMatchObject({
      settled: 499,
      open: { size: 1 },
    });
  });
});

describe('a pod that is ready only now and then', () => {
  const flap = (judged: JudgedDeployment) => {
    judged.report({ pods: [readyPod({ at: judged.now })] }).wait(8);
    return judged.report({ pods: [startingPod({ at: judged.now })] }).wait(5);
  };
  const starting = () => fresh().report({ resources: [replicas({ wanted: 1 })], pods: [startingPod()] });

  it('is forgiven one loss of readiness', () => {
    const judged = flap(starting());
    expect(judged.report({ pods: [readyPod({ at: judged.now })] }).wait(15).story).toEqual([
      'STARTING',
      'RUNNING',
    ]);
  });

  it('is named from its second, and fails its revision by the readiness deadline', () => {
    const judged = starting();
    for (let round = 0; round < 26; round++) flap(judged);
    expect(judged.story).toEqual(['STARTING', 'STARTING READINESS_FAILED', 'FAILED READINESS_FAILED']);
    expect(judged.report({ pods: [readyPod({ at: judged.now })] }).wait(15).says).toBe('RUNNING');
  });
});
