import { describe, expect, it } from '@jest/globals';
import { DeploymentStory } from '../../../../../test/support/deployment-story.js';
import { healthyReport, service, startingReport } from '../../../../../test/support/observations.js';
import { DEFAULT_DEADLINES } from '../../catalogue/deadlines.js';

const HOUR_LEASE = { leaseMs: 3_600_000 };

function withPods(change) {
  const report = startingReport();
  return { ...report, pods: report.pods.map((pod) => ({ ...pod, ...change(pod) })) };
}

const waitingOn = (word) =>
  withPods(({ containers: [app] }) => ({
    phase: 'Pending',
    containers: [
      { name: app.name, image: app.image, state: 'waiting', ready: false, restarts: 0, waiting: { word } },
    ],
  }));

function declared(work, act = (_story) => undefined, intent = {}) {
  return (story) => {
    story.intend({ work, images: ['registry.example/web:1'], ...intent });
    act(story);
  };
}

const seen = (report) => declared([], (story) => story.observe(report));

describe('a timeout names its stage, the expected evidence, retry safety and the owner', () => {
  const busy = (story) => {
    story.workersAlive = true;
    declared(['BUILD'])(story);
  };
  const unrouted = { ...healthyReport(), resources: [healthyReport().resources[0], service({}, false)] };
  const unscheduled = withPods(() => ({
    phase: 'Pending',
    node: undefined,
    containers: [],
    unschedulable: { word: 'Unschedulable' },
  }));
  const built = (story) => story.finish(story.claim('BUILD'));
  const applied = (story) => story.finish(story.claim('APPLY'));
  const holds =
    (kind, claim = {}) =>
    (story) =>
      story.claim(kind, claim);

  // prettier-ignore
  it.each([
    ['no worker asks', declared(['BUILD']), 120, 'QUEUE', 'NO_WORKER', 'a worker to claim', true, 'PLATFORM'],
    ['no applier asks', declared(['BUILD', 'APPLY'], built), 120, 'QUEUE', 'NO_WORKER', 'a worker to claim', true, 'PLATFORM'],
    ['workers stay busy', busy, 3600, 'QUEUE', 'QUEUED', 'a worker to claim', true, 'PLATFORM'],
    ['a build runs on', declared(['BUILD'], holds('BUILD', HOUR_LEASE)), 1800, 'BUILD', 'BUILD_FAILED', 'a finished artifact', true, 'USER'],
    ['an unsafe build is lost', declared(['BUILD'], holds('BUILD'), { retrySafe: false }), 30, 'BUILD', 'WORKER_LOST', 'a finished artifact', false, 'PLATFORM'],
    ['an apply runs on', declared(['APPLY'], holds('APPLY', HOUR_LEASE)), 300, 'APPLY', 'APPLY_FAILED', 'to appear in the cluster', true, 'PLATFORM'],
    ['an unsafe apply is lost', declared(['APPLY'], holds('APPLY'), { retrySafe: false }), 30, 'APPLY', 'WORKER_LOST', 'to appear in the cluster', false, 'PLATFORM'],
    ['an apply leaves no workload', declared(['APPLY'], applied), 300, 'APPLY', 'WORKLOAD_MISSING', 'to appear in the cluster', true, 'USER'],
    ['nobody applies it', declared([]), 300, 'APPLY', 'WORKLOAD_MISSING', 'to appear in the cluster', true, 'USER'],
    ['no node fits', seen(unscheduled), 600, 'SCHEDULING', 'UNSCHEDULABLE', 'a place to run', true, 'PLATFORM'],
    ['the pull keeps failing', seen(waitingOn('ImagePullBackOff')), 60, 'IMAGE_PULL', 'IMAGE_PULL_FAILED', 'the image to be downloaded', true, 'USER'],
    ['a setting is missing', seen(waitingOn('CreateContainerConfigError')), 120, 'STARTUP', 'CONFIG_INVALID', 'the configuration to be complete', true, 'USER'],
    ['it never gets ready', seen(startingReport()), 300, 'READINESS', 'READINESS_FAILED', 'to become ready', true, 'USER'],
    ['no route leads to it', seen(unrouted), 60, 'ROUTE', 'NO_ROUTE', 'lead to a ready instance', true, 'USER'],
  ])('when %s', (_, begin, seconds, stage, reason, evidence, retrySafe, nextActionOwner) => {
    const story = new DeploymentStory();
    begin(story);
    expect(story.wait(seconds - 1).status.phase).not.toBe('FAILED');
    const { status } = story.wait(1);
    expect(status).toMatchObject({ phase: 'FAILED', stage, reason, retrySafe, nextActionOwner });
    expect(status.message).toContain(`The ${stage.toLowerCase().replace('_', ' ')} stage timed out`);
    expect(status.message).toContain(evidence);
    expect(status.operator.expectedEvidence.toLowerCase()).toContain(evidence);
    expect(status.nextAction).toMatch(/\w\.$/);
    expect(story.revision(1).outcome).toBe('FAILED');
    expect(story.wait(86_400).says).toBe(`1 FAILED ${reason}`);
  });
});

describe('the sweeper', () => {
  it('queues lost work again with a growing back-off, up to the limit', () => {
    const story = new DeploymentStory();
    story.intend({ work: ['BUILD'], deadlines: { ...DEFAULT_DEADLINES, lostLeases: 4 } });
    story.claim('BUILD');
    for (const [index, backOffSeconds] of [1, 2, 4].entries()) {
      expect(story.wait(30).says).toBe('1 WAITING_FOR_WORKER WORKER_LOST');
      expect(story.wait(backOffSeconds - 0.5).claim('BUILD')).toBeNull();
      expect(story.wait(0.5).claim('BUILD').attempt).toBe(index + 2);
    }
    expect(story.wait(30).says).toBe('1 FAILED WORKER_LOST');
    expect(story.revision(1).attempts.map(({ outcome }) => outcome)).toEqual(Array(4).fill('LOST'));
    expect(story.wait(60).claim('BUILD')).toBeNull();
  });

  it('counts neither a renewal nor a new attempt as progress', () => {
    const story = new DeploymentStory();
    story.intend({ work: ['BUILD'], deadlines: { ...DEFAULT_DEADLINES, build: 60_000 } });
    story.claim('BUILD');
    const second = story.wait(31).claim('BUILD');
    story.wait(20).renew(second);
    expect(story.wait(9).says).toBe('1 FAILED BUILD_FAILED');
    expect(story.finish(second, 'SUCCEEDED', { artifact: 'web:1' }).rejection).toBe('STALE_LEASE');
  });

  it('tells a busy queue from one whose workers have left', () => {
    const story = new DeploymentStory();
    story.intend({ work: ['BUILD'] });
    expect(story.says).toBe('1 WAITING_FOR_WORKER NO_WORKER');
    story.workersAlive = true;
    expect(story.wait(600).says).toBe('1 WAITING_FOR_WORKER QUEUED');
    story.workersAlive = false;
    expect(story.wait(120).says).toBe('1 WAITING_FOR_WORKER NO_WORKER');
    expect(story.wait(120).says).toBe('1 FAILED NO_WORKER');
  });

  it('does not call a workload missing while no agent could have seen it', () => {
    const story = new DeploymentStory();
    story.agentAlive = false;
    story.intend({ images: ['registry.example/web:1'] });
    expect(story.state.status.needsCluster).toBe(false);
    expect(story.wait(3600).state.status).toMatchObject({ phase: 'ACCEPTED', needsCluster: true });
    story.agentAlive = true;
    expect(story.wait(1).says).toBe('1 FAILED WORKLOAD_MISSING');
    expect(story.runs().says).toBe('1 RUNNING');
  });

  it.each([
    ['lifts an apply whose worker was lost', (story) => story.wait(31), '1 RUNNING'],
    [
      'does not lift one that reported failure',
      (story, lease) => story.finish(lease, 'FAILED'),
      '1 FAILED APPLY_FAILED',
    ],
  ])('leaves success to the cluster, whose proof %s', (_, end, says) => {
    const story = new DeploymentStory();
    story.intend({ work: ['APPLY'], manifestsHash: 'one', retrySafe: false });
    end(story, story.claim('APPLY'));
    expect(story.status.phase).toBe('FAILED');
    expect(story.runs({ workload: { declaredRevision: 1 } }).says).toBe(says);
  });
});
