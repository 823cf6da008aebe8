import { describe, expect, it } from '@jest/globals';
import {
  badRolloutReport,
  crashingPod,
  healthyReport,
  readyPod,
  startingPod,
  workload,
} from '../../../../test/support/observations.js';
import { fresh, replicas, running, V2, waitingPod } from '../../../../test/support/verdict-stories.js';

describe('a rollout', () => {
  it('fails while the old template serves, and a rollback is proven by pods that never stopped', () => {
    const judged = running().report(badRolloutReport());
    expect(judged.verdict).toMatchObject({
      phase: 'FAILED',
      health: 'DEGRADED',
      serving: { templateKey: 'v1' },
      conditions: [
        { reason: 'CrashLoopBackOff', pods: 1 },
        { reason: 'Error', pods: 1 },
      ],
    });
    expect(judged.verdict.provenance).toContain(judged.runtime.pods.get('shop-web-v2-0').eventId);
    expect(judged.report(healthyReport()).says).toBe('RUNNING');
  });

  it('does not take a replaced pod for progress', () => {
    const judged = fresh()
      .report({ resources: [replicas({ wanted: 1 })], pods: [waitingPod('ErrImagePull')] })
      .wait(40);
    judged.report({ removedPods: ['shop-web-v1-0'] }).report({ pods: [waitingPod('ContainerCreating', 1)] });
    judged.wait(5).report({ pods: [waitingPod('ImagePullBackOff', 1)] });
    expect(judged.wait(15).story).toEqual(['STARTING IMAGE_PULL_FAILED', 'FAILED IMAGE_PULL_FAILED']);
  });

  it('stays failed when a crashing pod is replaced, until the new one has settled', () => {
    const judged = fresh().report({ resources: [replicas({ wanted: 1 })], pods: [crashingPod()] });
    judged.report({ pods: [readyPod({}, 1)], removedPods: ['shop-web-v1-0'] });
    expect(judged.wait(15).story).toEqual(['FAILED CRASH_LOOP', 'RUNNING']);
  });

  it('is lifted by a late Secret', () => {
    const judged = fresh().report({
      resources: [replicas({ wanted: 1 })],
      pods: [waitingPod('CreateContainerConfigError')],
    });
    expect(judged.wait(120).verdict).toMatchObject({ phase: 'FAILED', timedOut: true });
    expect(
      judged
        .report({ pods: [readyPod()] })
        .wait(15)
        .story.slice(-2),
    ).toEqual(['STARTING', 'RUNNING']);
  });

  it('gives a slow pull ten minutes, and a slow start the budget of its probe', () => {
    const pulling = fresh().report({ resources: [workload()], pods: [waitingPod('ContainerCreating')] });
    expect([pulling.wait(599).says, pulling.wait(1).says]).toEqual(['STARTING', 'FAILED IMAGE_PULL_FAILED']);
    const slow = fresh().report({
      resources: [workload()],
      pods: [{ ...startingPod(), startupBudgetMs: 900_000 }],
    });
    expect([slow.wait(899).verdict.phase, slow.wait(1).says]).toEqual([
      'STARTING',
      'FAILED READINESS_FAILED',
    ]);
  });

  it('waits through the gap of a Recreate, and for old pods unless they are terminating', () => {
    const draining = [0, 1].map((index) => ({ ...readyPod({}, index), terminating: true }));
    const recreate = running().report({
      resources: [workload({ ...V2, workload: { templateKey: undefined } })],
      pods: draining,
    });
    expect(recreate.wait(60).verdict).toMatchObject({ phase: 'STARTING', reason: null, health: 'FAILING' });

    const rolling = running().report({ resources: [workload(V2)], pods: [readyPod(V2, 0), readyPod(V2, 1)] });
    expect(rolling.wait(299).says).toBe('STARTING');
    expect(rolling.wait(1).says).toBe('FAILED ROLLOUT_STALLED');
    expect(rolling.report({ pods: draining }).says).toBe('RUNNING');
  });

  it('ignores a controller deadline that is left over from the revision before', () => {
    const stalled = { word: 'ProgressDeadlineExceeded' };
    const judged = fresh().report({ resources: [replicas({ stalled })], pods: [startingPod()] });
    expect(judged.says).toBe('FAILED READINESS_FAILED');
    expect(
      judged.wait(1).report({ resources: [replicas({ stalled }, V2)], pods: [startingPod(V2)] }).says,
    ).toBe('STARTING');
  });

  it('times out on a controller that never sees the change', () => {
    const judged = running().report({ resources: [replicas({ unseen: true }, V2)] });
    expect([judged.says, judged.wait(300).says]).toEqual([
      'APPLYING_RUNTIME_STATE',
      'FAILED CONTROLLER_SILENT',
    ]);
  });

  it.each(['ROLLOUT_PAUSED', 'AWAITING_POD_DELETION'] as const)(
    'waits for a person with %s only if a change is pending',
    (hold) => {
      const judged = running().report({ resources: [replicas({ hold })] });
      expect(judged.says).toBe('RUNNING');
      expect(judged.report({ resources: [replicas({ hold }, V2)] }).wait(86_400).says).toBe(`PAUSED ${hold}`);
    },
  );

  it('rests at a partition once the pods that it lets through are proven', () => {
    const judged = running().report({
      resources: [replicas({ hold: 'PARTITIONED', partition: 1 }, V2)],
      pods: [readyPod(V2, 1)],
      removedPods: ['shop-web-v1-1'],
    });
    expect([judged.says, judged.wait(15).says]).toEqual(['STARTING', 'PAUSED PARTITIONED']);
    expect(judged.report({ pods: [crashingPod(V2, 1)] }).says).toBe('FAILED CRASH_LOOP');
  });
});
