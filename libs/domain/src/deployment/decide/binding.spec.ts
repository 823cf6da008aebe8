import { describe, expect, it } from '@jest/globals';
import { DeploymentStory } from '../../../../../test/support/deployment-story.js';
import { badRolloutReport, healthyReport } from '../../../../../test/support/observations.js';
import { imageMatches } from '../../revisions/images.js';

const web = (tag) => `registry.example/web:${tag}`;
const APPLY = { work: ['APPLY'], manifestsHash: 'hash' };

/** Records the intent, and does its work. */
function release(story, intent, artifact?) {
  story.intend(intent);
  for (const kind of intent.work ?? []) story.finish(story.claim(kind), 'SUCCEEDED', { artifact });
  return story;
}

const methodsOf = (story, revision) => story.revision(revision).bindings.map(({ by }) => by);

/** One deployment of two workloads. */
function pair(webOptions, jobsOptions) {
  const [one, other] = [healthyReport(webOptions), healthyReport({ name: 'jobs', ...jobsOptions })];
  const both = (key) => [...one[key], ...other[key]];
  return { ...one, resources: both('resources'), pods: both('pods'), podUids: both('podUids') };
}

describe('a declared revision', () => {
  it.each([1, 2])(
    'notes the images of version %i once it binds, and keeps its own as declared',
    (version) => {
      const story = release(DeploymentStory.running(), APPLY);
      expect(story.revision(2).otherImages).toBeUndefined();
      story.runs({ version, workload: { declaredRevision: 2 } });
      story.runs({ version: 3, workload: { declaredRevision: 2 } });
      expect(story.revision(2)).toMatchObject({ images: [], otherImages: [web(version)] });
    },
  );

  it.each([
    ['ANNOTATION', APPLY, { version: 2, workload: { declaredRevision: 2 } }],
    ['ANNOTATION', APPLY, { version: 1, workload: { declaredRevision: 2 } }],
    [
      'ANNOTATION',
      { ...APPLY, images: [web(2)] },
      { version: 2, workload: { declaredRevision: 2, images: ['registry.example/web@sha256:aa'] } },
    ],
    ['SOURCE', { source: 'b' }, { version: 2, workload: { declaredSource: 'b' } }],
    ['SOURCE', { source: 'b' }, { version: 1, workload: { declaredSource: 'b' } }],
    ['IMAGES', { images: [web(2)] }, { version: 2 }],
    ['IMAGES', { images: [web(1)] }, { version: 2, workload: { images: [web(1)] } }],
  ])('binds by %s: intent %j, cluster %j', (by, intent, cluster) => {
    const story = release(DeploymentStory.running(), intent);
    expect(story.wait(60).status.phase).not.toBe('RUNNING');
    expect(story.runs(cluster).status).toMatchObject({
      phase: 'RUNNING',
      desiredRevision: 2,
      servingRevision: 2,
      unaccountedChange: null,
    });
    expect(methodsOf(story, 2)).toEqual([by]);
  });

  it.each([
    ['IMAGES', { images: [web(1)], unchanged: true }],
    ['UNCHANGED', { unchanged: true }],
  ])('binds the running template by %s when it says that nothing changes', (by, intent) => {
    const story = release(DeploymentStory.running(), intent);
    expect([story.says, ...methodsOf(story, 2)]).toEqual(['2 RUNNING', by]);
  });

  it.each([
    ['the images that already run', { images: [web(1)] }, { version: 1 }],
    ['another image', { images: [web(2)] }, { version: 3 }],
    ['another image, though it says unchanged', { images: [web(2)], unchanged: true }, { version: 1 }],
    ['a tag, where it wants a digest', { images: [`${web(2)}@sha256:aa`] }, { version: 2 }],
    ['only one of its images', { images: [web(2), 'proxy:7'] }, { version: 2 }],
    ['another source', { source: 'b' }, { version: 2, workload: { declaredSource: 'c' } }],
    [
      'its source, but still the old image',
      { source: 'b', images: [web(2)] },
      { workload: { declaredSource: 'b' } },
    ],
    [
      'its annotation, but another image',
      { ...APPLY, images: [web(2)] },
      { version: 9, workload: { declaredRevision: 2 } },
    ],
    ['an earlier annotation', APPLY, { version: 2, workload: { declaredRevision: 1 } }],
  ])('is not proven by pods with %s', (_, intent, cluster) => {
    const story = release(DeploymentStory.running(), intent).runs(cluster);
    expect(story.wait(300).status).toMatchObject({
      desiredRevision: 2,
      phase: 'FAILED',
      reason: 'WORKLOAD_MISSING',
      health: 'HEALTHY',
    });
    expect(story.phases.lastIndexOf('RUNNING')).toBe(1);
  });

  it('binds a change that came before its build was reported, once the artifact says so', () => {
    const story = DeploymentStory.running();
    story.intend({ work: ['BUILD'] });
    const lease = story.claim('BUILD');
    expect(story.runs({ version: 2 }).says).toBe('2 BUILDING');
    story.finish(lease, 'SUCCEEDED', { artifact: web(2) });
    expect(story.wait(20).status).toMatchObject({ phase: 'RUNNING', unaccountedChange: null });
  });

  it('fails over a good one, which still serves', () => {
    const story = release(DeploymentStory.running(), { images: [web(2)] }).observe(badRolloutReport());
    expect(story.status).toMatchObject({ phase: 'FAILED', health: 'DEGRADED', servingRevision: 1 });
  });

  it('waits for every workload that it changes', () => {
    const from = (source, version) => ({ version, workload: { declaredSource: source } });
    const story = new DeploymentStory().observe(pair(from('a', 1), from('a', 1))).wait(20);
    release(story, { source: 'b' });
    expect(story.observe(pair(from('b', 2), from('a', 1))).wait(60).says).toBe('2 APPLYING_RUNTIME_STATE');
    expect(story.observe(pair(from('b', 2), from('b', 2))).wait(20).says).toBe('2 RUNNING');
  });

  it('is not proven by the late apply of the revision that it superseded', () => {
    const story = DeploymentStory.running();
    story.intend(APPLY);
    story.claim('APPLY');
    release(story, APPLY).runs({ version: 2, workload: { declaredRevision: 2 } });
    expect(story.status).toMatchObject({
      desiredRevision: 3,
      phase: 'APPLYING_RUNTIME_STATE',
      servingRevision: 2,
      unaccountedChange: null,
    });
  });
});

describe('a hotfix made by hand', () => {
  const byHand = (workload) => ({ version: 9, workload: { manager: 'kubectl-edit', ...workload } });

  it.each([
    ['annotation', APPLY, { declaredRevision: 1 }],
    ['source', { source: 'a' }, { declaredSource: 'a' }],
    ['image', { images: [web(1)] }, { images: [web(1)] }],
  ])('opens a revision, though it keeps the %s of the one that ran', (_, intent, workload) => {
    const story = release(new DeploymentStory(), intent).runs({ workload });
    expect(story.says).toBe('1 RUNNING');
    expect(story.runs(byHand(workload)).says).toBe('2 RUNNING');
    expect(story.revision(2)).toMatchObject({
      origin: 'DISCOVERED',
      manager: 'kubectl-edit',
      changedFields: ['containers.app.image'],
    });
  });

  it.each([
    ['another image', { images: [web(2)] }, {}, { images: [web(9)] }],
    [
      'the sidecar that the intent names too',
      { images: [web(2), 'proxy:7'] },
      {},
      { images: [web(1), 'proxy:7'] },
    ],
    [
      'the source that is built again',
      { work: ['BUILD'], source: 'a' },
      { declaredSource: 'a' },
      { images: [web(1)] },
    ],
  ])('with %s is shown beside an intent under way, which still arrives', (_, intent, marks, hotfix) => {
    const story = release(DeploymentStory.running({ workload: marks }), intent, web(2));
    const { status } = story.runs(byHand({ ...marks, ...hotfix }));
    expect(status).toMatchObject({
      desiredRevision: 2,
      unaccountedChange: { ...hotfix, manager: 'kubectl-edit' },
    });
    expect(status.phase).not.toBe('RUNNING');
    story.runs({ version: 2, workload: { ...marks, images: [web(2), 'proxy:7'] } });
    expect(story.status).toMatchObject({ desiredRevision: 2, phase: 'RUNNING', unaccountedChange: null });
  });

  it('opens a revision on a workload that the last release of the same source left alone', () => {
    const at = (version) => ({ version, workload: { declaredSource: 'a' } });
    const story = new DeploymentStory().observe(pair(at(1), at(1))).wait(20);
    release(story, { work: ['APPLY'], source: 'a' });
    expect(story.observe(pair(at(2), at(1))).wait(20).says).toBe('2 RUNNING');
    expect(story.observe(pair(at(2), at(9))).wait(20).says).toBe('3 RUNNING');
  });

  it('does not prove the revision whose pods it replaces', () => {
    const workload = { declaredRevision: 2 };
    const story = release(DeploymentStory.running(), APPLY).observe(healthyReport({ version: 2, workload }));
    expect(story.runs(byHand(workload)).status).toMatchObject({
      desiredRevision: 2,
      phase: 'APPLYING_RUNTIME_STATE',
      unaccountedChange: { images: [web(9)] },
    });
  });

  it('stays shown when the intent beside it fails', () => {
    const story = DeploymentStory.running();
    story.intend({ work: ['BUILD'] });
    const lease = story.claim('BUILD');
    story.runs(byHand({})).finish(lease, 'FAILED');
    expect(story.status).toMatchObject({ reason: 'BUILD_FAILED', unaccountedChange: { images: [web(9)] } });
  });
});

describe('a discovered revision', () => {
  it.each([
    ['scaling', { replicas: 5, workload: { generation: 2 } }, '1 RUNNING'],
    ['a new template', { version: 2 }, '2 RUNNING'],
    ['a new UID', { workload: { uid: 'recreated' } }, '2 RUNNING'],
    ['a new source alone', { workload: { declaredSource: 'b' } }, '2 RUNNING'],
  ])('after %s', (_, cluster, says) => {
    expect(DeploymentStory.running().runs(cluster).says).toBe(says);
  });

  it('is opened by a rollback, which pods that never stopped prove', () => {
    const story = DeploymentStory.running().observe(badRolloutReport());
    expect(story.observe(healthyReport({ workload: { generation: 3 } })).says).toBe('3 RUNNING');
    expect(story.revision(3).rollbackOf).toBe(1);
  });
});

it.each([
  ['nginx', 'docker.io/library/nginx:latest', true],
  ['host:5000/web', 'host:5000/web:latest', true],
  ['web@sha256:aa', 'web:2@sha256:aa', true],
  ['web:2', 'web:2@sha256:aa', true],
  ['web:2@sha256:aa', 'web:2@sha256:bb', false],
  ['web:2', 'web:20', false],
  ['web:2', 'other.example/web:2', false],
])('the image %s is met by %s: %s', (wanted, actual, matches) => {
  expect(imageMatches(wanted, actual)).toBe(matches);
});

it('knows a rollback by its template, though the agent has no key to hash its fields', () => {
  const at = (version: number) => ({ version, workload: { fieldHashes: {} } });
  const story = DeploymentStory.running(at(1)).runs(at(2)).runs(at(1));
  expect(story.revision(3)).toMatchObject({ rollbackOf: 1, changedFields: [] });
});
