import { describe, expect, it } from '@jest/globals';
import { JudgedDeployment } from '../../../test/support/judged-deployment.js';
import { EXPECTED, readDump, readWatch, type WatchEvent } from '../../../test/support/recordings.js';
import { ClusterView } from './cluster-view.js';
import { explainObjects } from './explain.js';

describe('a dump of a real cluster', () => {
  it.each(Object.entries(EXPECTED))('%s', (file, expected) => {
    const { objects, at } = readDump(file.replace('.json', ''));
    const statuses = explainObjects(objects, at);

    expect(statuses).toHaveLength(1);
    const [status] = statuses;
    for (const field of ['phase', 'stage', 'reason', 'health'] as const) {
      if (expected[field]) expect(expected[field]).toContain(status[field]);
    }
    for (const name of expected.hides ?? [])
      expect(`${status.message} ${status.nextAction}`).not.toContain(name);
    for (const secret of expected.never ?? []) expect(JSON.stringify(status)).not.toContain(secret);
    expect(explainObjects(objects.toReversed(), at)).toEqual(statuses);
  });
});

/** Reports after every event and every second, and then lets a quarter of an hour pass. */
function play(events: WatchEvent[], restoring = false) {
  const view = new ClusterView();
  const judged = new JudgedDeployment(Date.parse(events[0].timestamp), restoring);
  const flush = (now: number) => {
    judged.advanceTo(now);
    const { deployments, pods } = view.takeChanges(now);
    for (const report of [...deployments, ...pods]) judged.report(report);
  };
  for (const { timestamp, type, object } of events) {
    while (judged.now + 1000 < Date.parse(timestamp)) flush(judged.now + 1000);
    if (type === 'DELETED') view.remove(object);
    else view.upsert(object);
    flush(Date.parse(timestamp));
  }
  return judged.wait(900);
}

/** Delivers the events of some kinds late, as watches of different kinds may. */
function delayed(events: WatchEvent[], kinds: string[]) {
  const late = (event: WatchEvent) => new Date(Date.parse(event.timestamp) + 500).toISOString();
  return events
    .map((event) => (kinds.includes(event.object.kind) ? { ...event, timestamp: late(event) } : event))
    .sort((a, b) => Date.parse(a.timestamp) - Date.parse(b.timestamp));
}

const failsWith = (reason: string) => [`STARTING ${reason}`, `FAILED ${reason}`];

const STORIES: Record<string, string[]> = {
  healthy: ['RUNNING'],
  'rolling-update': ['RUNNING'],
  daemonset: ['RUNNING'],
  statefulset: ['RUNNING'],
  'native-sidecar': ['RUNNING'],
  'job-success': ['SUCCEEDED'],
  'scaled-to-zero': ['STOPPED'],
  paused: ['PAUSED ROLLOUT_PAUSED'],
  'oom-recovered': ['STARTING OUT_OF_MEMORY', 'RUNNING'],
  'node-down': ['RUNNING', 'UNKNOWN NODE_UNREACHABLE', 'RUNNING'],
  'job-failure': ['STARTING JOB_FAILED', 'FAILED JOB_FAILED'],
  'invalid-image-name': ['FAILED INVALID_IMAGE_NAME'],
  'bad-rollout': failsWith('CRASH_LOOP'),
  'crash-loop': failsWith('CRASH_LOOP'),
  'crash-loop-no-probe': failsWith('CRASH_LOOP'),
  'image-pull-failure': failsWith('IMAGE_PULL_FAILED'),
  'init-failing': failsWith('INIT_FAILED'),
  'liveness-restarts': failsWith('LIVENESS_FAILED'),
  'missing-configmap': failsWith('VOLUME_MOUNT_FAILED'),
  'missing-secret': failsWith('CONFIG_INVALID'),
  'oom-killed': failsWith('OUT_OF_MEMORY'),
  'progress-deadline': failsWith('READINESS_FAILED'),
  'readiness-failing': failsWith('READINESS_FAILED'),
  'quota-exceeded': failsWith('POD_CREATION_REJECTED'),
  'selector-mismatch': failsWith('NO_ROUTE'),
  unschedulable: failsWith('UNSCHEDULABLE'),
};

const beyondPlainWaits = ({ story }: JudgedDeployment) =>
  story.filter((line) => line !== 'STARTING' && line !== 'APPLYING_RUNTIME_STATE');

describe.each(Object.entries(STORIES))('the watch recording %s', (name, story) => {
  const events = readWatch(name);

  it(`reads ${story.join(', then ')}, and never goes back to a plain wait from a fault`, () => {
    const judged = play(events);
    expect(beyondPlainWaits(judged)).toEqual(story);
    if (name !== 'node-down') expect(judged.story.slice(-story.length)).toEqual(story);
  });

  it('reads the same whichever kinds arrive late', () => {
    for (const kinds of [
      ['Pod'],
      ['ReplicaSet', 'EndpointSlice'],
      ['Deployment', 'StatefulSet', 'DaemonSet', 'Job'],
      ['Event'],
    ]) {
      expect(beyondPlainWaits(play(delayed(events, kinds)))).toEqual(story);
    }
  });

  it('gives the same verdicts when the state is saved and restored at every step', () => {
    expect(play(events, true).verdicts).toEqual(play(events).verdicts);
  });

  it('leaves a view that says just what a restarted agent would', () => {
    const [running, restarted] = [new ClusterView(), new ClusterView()];
    const existing = new Map<string, object>();
    for (const { type, object, timestamp } of events) {
      existing.set(object.metadata.uid, object);
      if (type === 'DELETED') existing.delete(object.metadata.uid);
      running[type === 'DELETED' ? 'remove' : 'upsert'](object);
      running.takeChanges(Date.parse(timestamp));
    }
    for (const object of [...existing.values()].reverse()) restarted.upsert(object);
    const end = Date.parse(events[events.length - 1].timestamp);
    expect(JSON.stringify([...restarted.snapshot(end)])).toBe(JSON.stringify([...running.snapshot(end)]));
  });
});

it('shows a dead node from its Lease, before Kubernetes marks it', () => {
  const events = readWatch('node-down');
  const marked = events.find(
    ({ object }) => object.kind === 'Node' && JSON.stringify(object).includes('NodeStatusUnknown'),
  );
  const unknown = play(events).verdicts.find(({ phase }) => phase === 'UNKNOWN');
  expect(unknown.at).toBeLessThan(Date.parse(marked.timestamp) - 15_000);
});

it.each(['missing-configmap', 'liveness-restarts'])(
  'keeps the reason of %s when its Events expire',
  (name) => {
    const events = readWatch(name);
    const { timestamp } = events[events.length - 1];
    const expiries = events
      .filter(({ object }) => object.kind === 'Event')
      .map(({ object }) => ({ timestamp, type: 'DELETED', object }));
    expect(beyondPlainWaits(play([...events, ...expiries]))).toEqual(STORIES[name]);
  },
);
