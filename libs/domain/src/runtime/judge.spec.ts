import { describe, expect, it } from '@jest/globals';
import { JudgedDeployment } from '../../../../test/support/judged-deployment.js';
import {
  badRolloutReport,
  crashingPod,
  healthyReport,
  readyPod,
  service,
  startingPod,
  workload,
} from '../../../../test/support/observations.js';
import type { PodObservation } from '../observations/pod.js';
import type { Control, ReplicasControl } from '../observations/resource.js';

const START = Date.UTC(2026, 0, 1);
const V2 = { version: 2 };

const fresh = () => new JudgedDeployment(START);
const running = (replicas = 2) => fresh().report(healthyReport({ replicas })).wait(15);
const controlled = (control: Control, options = {}) => workload({ ...options, workload: { control } });
const replicas = (control: Partial<ReplicasControl>, options = {}) =>
  controlled({ type: 'replicas', wanted: 2, ...control }, options);

function waitingPod(word: string, index = 0, options = {}): PodObservation {
  const container = {
    name: 'app',
    image: 'app',
    state: 'waiting',
    ready: false,
    restarts: 0,
    waiting: { word },
  } as const;
  return { ...startingPod(options, index), phase: 'Pending', containers: [container] };
}

function restartedPod(restarts: number, ranSeconds: number): PodObservation {
  const pod = readyPod();
  const exit = { word: 'Error', code: 1, ranMs: ranSeconds * 1000 };
  return { ...pod, containers: [{ ...pod.containers[0], restarts, exit }] };
}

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
    expect(runtime.pods.groupsOf('shop-web', 30_000, now).get('v1')).toMatchObject({
      settled: 499,
      open: { size: 1 },
    });
  });
});

describe('a running revision', () => {
  it('stays running while an autoscaler adds pods, and degrades when one has a fault', () => {
    const judged = running().report({ resources: [replicas({ wanted: 3, unseen: true })] });
    judged.report({ pods: [waitingPod('ContainerCreating', 2)] }).wait(300);
    expect(judged.verdict).toMatchObject({
      phase: 'RUNNING',
      health: 'DEGRADED',
      podsWanted: 3,
      podsReady: 2,
    });
    expect(judged.report({ pods: [waitingPod('ErrImagePull', 2)] }).wait(3600).story).toEqual([
      'STARTING',
      'RUNNING',
      'DEGRADED IMAGE_PULL_FAILED',
    ]);
  });

  it('is not green while its only pod is replaced', () => {
    const judged = running(1).report({ pods: [{ ...readyPod(), terminating: true }, startingPod({}, 1)] });
    expect(judged.verdict).toMatchObject({ phase: 'STARTING', health: 'FAILING', podsTotal: 1 });
  });

  it('degrades when a pod stops being ready, until that pod has settled again', () => {
    const judged = running()
      .report({ pods: [startingPod()] })
      .wait(1);
    expect(judged.says).toBe('DEGRADED READINESS_FAILED');
    expect(judged.report({ pods: [readyPod()] }).wait(14).says).toBe('DEGRADED READINESS_FAILED');
    expect(judged.wait(1).says).toBe('RUNNING');
    expect(running(1).report({ pods: [startingPod()] }).says).toBe('DEGRADED READINESS_FAILED');
  });

  it('ignores an evicted pod that has been replaced', () => {
    const evicted = { ...startingPod(), phase: 'Failed', ended: { word: 'Evicted' } } as const;
    const judged = running()
      .wait(3600)
      .report({ pods: [evicted] })
      .report({ pods: [readyPod({}, 2)] });
    expect(judged.wait(3600).story).toEqual(['STARTING', 'RUNNING']);
  });

  it('loses its green with its route', () => {
    const judged = running()
      .wait(60)
      .report({ resources: [workload(), service({}, false)] });
    expect(judged.says).toBe('STARTING');
    expect(judged.wait(15).verdict).toMatchObject({
      phase: 'DEGRADED',
      reason: 'NO_ROUTE',
      health: 'FAILING',
    });
    expect(judged.report({ pods: [readyPod({}, 2)] }).says).toBe('DEGRADED NO_ROUTE');
  });

  it('has to prove itself again after a scale to zero', () => {
    const judged = running().report({ resources: [replicas({ wanted: 0 })], podUids: [] });
    expect(judged.verdict).toMatchObject({ phase: 'STOPPED', health: 'HEALTHY', serving: null });
    expect(judged.report(healthyReport()).says).toBe('STARTING');
  });
});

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

describe('runs', () => {
  const schedule = (result?: { succeeded: boolean; at: number }) => ({
    resources: [controlled({ type: 'schedule', ...(result && { result: { word: 'Ended', ...result } }) })],
  });

  it('keeps a CronJob failing after its Job is pruned, until a run succeeds', () => {
    const judged = fresh()
      .report(schedule())
      .report(schedule({ succeeded: true, at: 1 }));
    judged.report(schedule({ succeeded: false, at: 2 })).report(schedule({ succeeded: true, at: 1 }));
    expect(judged.story).toEqual(['STARTING AWAITING_FIRST_RUN', 'RUNNING', 'DEGRADED JOB_FAILED']);
    expect(judged.report(schedule({ succeeded: true, at: 3 })).says).toBe('RUNNING');
  });

  it('lets a Job run for as long as it likes, and leaves its restarts to its own verdict', () => {
    const judged = fresh().report({
      resources: [controlled({ type: 'job' })],
      pods: [{ ...startingPod(), finite: true }],
    });
    expect(judged.wait(86_400).says).toBe('STARTING');
    expect(judged.report({ pods: [{ ...crashingPod({}, 0, 5), finite: true }] }).says).toBe(
      'STARTING CRASH_LOOP',
    );
  });

  it('fails a Job whose image cannot be pulled, which Kubernetes would wait on for ever', () => {
    const judged = fresh().report({
      resources: [controlled({ type: 'job' })],
      pods: [waitingPod('ErrImagePull')],
    });
    expect(judged.wait(60).says).toBe('FAILED IMAGE_PULL_FAILED');
  });
});

describe('a deployment of several parts', () => {
  const migration = (succeeded: boolean) =>
    controlled({ type: 'job', result: { word: 'Ended', succeeded } }, { name: 'migrate' });
  const database = (state: 'PENDING' | 'FAILED') =>
    ({ uid: 'db', kind: 'Database', name: 'db', role: 'support', readiness: { state } }) as const;
  const plus = (resource) => fresh().report({ ...healthyReport(), resources: [workload(), resource] });

  it('takes the worst of its workloads', () => {
    expect(plus(migration(true)).wait(15).says).toBe('RUNNING');
    expect(plus(migration(false)).wait(15).says).toBe('FAILED JOB_FAILED');
  });

  it('waits for its other resources', () => {
    expect(plus(database('PENDING')).wait(600).story).toEqual([
      'STARTING',
      'STARTING RESOURCE_NOT_READY',
      'FAILED RESOURCE_NOT_READY',
    ]);
    expect(plus(database('FAILED')).says).toBe('FAILED RESOURCE_FAILED');
  });

  it('gives a load balancer ten minutes', () => {
    const judged = plus({ ...service(), readiness: { state: 'AWAITING_ADDRESS' } });
    expect([judged.wait(599).says, judged.wait(1).says]).toEqual(['STARTING NO_ROUTE', 'FAILED NO_ROUTE']);
  });
});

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
