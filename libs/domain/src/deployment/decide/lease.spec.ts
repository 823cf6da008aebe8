import { describe, expect, it } from '@jest/globals';
import { DeploymentStory, refusalOf } from '../../../../../test/support/deployment-story.js';
import { decideTaskCancel } from './actions.js';

const IMAGE = 'registry.example/web:2';
const ACCEPTED = { accepted: true, rejection: null };

function building(intent = {}) {
  const story = new DeploymentStory();
  story.intend({ work: ['BUILD'], source: 'abc', ...intent });
  return { story, lease: story.claim('BUILD') };
}

it('passes through every phase from the intent to proof, and hands the artifact to the apply', () => {
  const { story, lease } = building({
    work: ['BUILD', 'APPLY'],
    images: ['registry.example/web:1', 'proxy:7'],
  });
  expect(story.claim('APPLY')).toBeNull();
  story.finish(lease, 'SUCCEEDED', { artifact: IMAGE });
  const apply = story.claim('APPLY');
  expect(apply).toMatchObject({ source: 'abc', artifact: IMAGE, images: [IMAGE, 'proxy:7'], attempt: 1 });
  story.finish(apply);
  expect(story.wait(60).says).toBe('1 APPLYING_RUNTIME_STATE');
  story.runs({ version: 2, workload: { declaredRevision: 1 } });
  expect(story.phases).toEqual([
    'ACCEPTED',
    'WAITING_FOR_WORKER',
    'BUILDING',
    'ARTIFACT_READY',
    'APPLYING_RUNTIME_STATE',
    'STARTING',
    'RUNNING',
  ]);
  expect(story.revision(1).outcome).toBe('SUCCEEDED');
});

describe('a lease', () => {
  it('is held by one worker, for as long as it is renewed', () => {
    const { story, lease } = building();
    for (let round = 0; round < 5; round++) {
      expect(story.wait(20).renew(lease)).toEqual({ ...ACCEPTED, expiresAt: story.now + 30_000 });
      expect(story.claim('BUILD', { worker: 'b' })).toBeNull();
    }
    expect(story.status).toMatchObject({ phase: 'BUILDING', operator: { leaseHolder: 'a', attempt: 1 } });
  });

  it('reads UNKNOWN once it has expired, and speaks no more, even before the sweeper decides', () => {
    const { story, lease } = building();
    story.now += 30_001;
    expect(story.status).toMatchObject({
      phase: 'UNKNOWN',
      reason: 'LEASE_EXPIRED',
      lastKnownPhase: 'BUILDING',
    });
    expect(story.renew(lease).rejection).toBe('STALE_LEASE');
    expect(story.finish(lease, 'SUCCEEDED', { artifact: IMAGE }).rejection).toBe('STALE_LEASE');
    expect(story.claim('BUILD', { worker: 'b' })).toBeNull();
    expect(story.revision(1).artifact).toBeNull();
  });

  it('is given for a named revision only while that one has the work', () => {
    const story = new DeploymentStory();
    story.intend({ work: ['BUILD'] });
    story.intend({ work: ['BUILD'] });
    expect([1, 3, 2].map((revision) => story.claim('BUILD', { revision })?.revision)).toEqual([
      undefined,
      undefined,
      2,
    ]);
  });

  it.each([{ secretHash: 'guessed' }, { lease: 2 }, { revision: 2 }])('is unknown with %j', (change) => {
    const { story, lease } = building();
    expect(refusalOf(() => story.finish({ ...lease, ...change }))).toBe('NOT_FOUND leaseToken');
  });
});

describe('late evidence', () => {
  const endings = {
    'another worker took over': (story) => story.wait(31).claim('BUILD', { worker: 'b' }),
    'another worker finished': (story) =>
      story.finish(story.wait(31).claim('BUILD', { worker: 'b' }), 'SUCCEEDED', { artifact: IMAGE }),
    'the work was given up': (story) => story.wait(3600),
    'a newer intent came': (story) => story.intend({ work: ['BUILD'] }),
  };

  it.each([
    ['another worker took over', 'STALE_LEASE'],
    ['another worker finished', 'STALE_LEASE'],
    ['the work was given up', 'STALE_LEASE'],
    ['a newer intent came', 'SUPERSEDED_REVISION'],
  ])('after %s is refused as %s, stored once, and changes nothing', (ending, rejection) => {
    const { story, lease } = building();
    endings[ending](story);
    const before = structuredClone(story.status);
    for (const speak of [
      () => story.renew(lease),
      () => story.finish(lease, 'FAILED'),
      () => story.finish(lease, 'SUCCEEDED', { artifact: 'late:1' }),
    ]) {
      const twice = () =>
        expect([speak(), speak()]).toMatchObject(Array(2).fill({ accepted: false, rejection }));
      expect(story.appendedBy(twice)).toEqual(['EvidenceRefused']);
    }
    expect(story.status).toEqual(before);
  });
});

describe('a report', () => {
  it('counts once when it is repeated, and cannot be changed afterwards', () => {
    const { story, lease } = building();
    const report = () =>
      expect(story.finish(lease, 'SUCCEEDED', { artifact: IMAGE })).toMatchObject(ACCEPTED);
    expect([story.appendedBy(report), story.appendedBy(report)]).toEqual([['WorkSucceeded'], []]);
    expect(story.finish(lease, 'SUCCEEDED', { artifact: 'other:1' }).rejection).toBe('STALE_LEASE');
    expect(story.finish(lease, 'FAILED').rejection).toBe('STALE_LEASE');
    expect(story.revision(1).images).toEqual([IMAGE]);
  });

  it.each([
    ['BUILD', undefined, 'USER', /^Read the build log/],
    ['BUILD', 'USER', 'USER', /^Read the build log/],
    ['BUILD', 'PLATFORM', 'PLATFORM', /^Check the workers/],
    ['APPLY', undefined, 'USER', /^Check the manifests/],
    ['APPLY', 'PLATFORM', 'PLATFORM', /^Check the applier/],
  ] as const)('of a failed %s with owner %s makes it the move of %s', (kind, owner, whose, action) => {
    const story = new DeploymentStory();
    story.intend({ work: [kind] });
    const logUrl = 'https://ci.example/7';
    story.finish(story.claim(kind), 'FAILED', { owner, logUrl, detail: 'db.internal refused' });
    const { operator, ...forUsers } = story.wait(7200).status;
    expect(forUsers).toMatchObject({
      phase: 'FAILED',
      stage: kind,
      reason: `${kind}_FAILED`,
      nextAction: expect.stringMatching(action),
      nextActionOwner: whose,
      logUrl,
    });
    expect(JSON.stringify(forUsers)).not.toContain('db.internal');
    expect(operator.rawText).toBe('db.internal refused');
  });

  it.each([
    ['a build that leaves nothing to run', 'BUILD', undefined],
    ['a build whose artifact is no image', 'BUILD', 'Successfully built web:2'],
    ['an apply with an artifact', 'APPLY', IMAGE],
  ] as const)('of %s is refused, and the lease stays', (_, kind, artifact) => {
    const story = new DeploymentStory();
    story.intend({ work: [kind] });
    const lease = story.claim(kind);
    expect(refusalOf(() => story.finish(lease, 'SUCCEEDED', { artifact }))).toBe('BAD_USER_INPUT artifact');
    expect(story.renew(lease)).toMatchObject(ACCEPTED);
  });
});

describe('a task', () => {
  it.each([
    ['succeeds', (story, lease) => story.finish(lease), ['SUCCEEDED']],
    ['fails', (story, lease) => story.finish(lease, 'FAILED'), ['FAILED']],
    ['loses its worker', (story) => story.wait(31), ['FAILED']],
    [
      'is cancelled',
      (story) => story.decide((state) => decideTaskCancel(state, {}, 'backup')),
      ['CANCELLED'],
    ],
  ])('that %s shows in the history and changes no status', (_, end, notes) => {
    const story = DeploymentStory.running();
    const before = structuredClone(story.state.status);
    expect(story.requestTask('backup')).toBe(1);
    end(story, story.claim('TASK'));
    expect(story.taskNotes).toEqual(['QUEUED', 'STARTED', ...notes].map((note) => `backup ${note}`));
    expect(story.state.status).toEqual(before);
    expect(story.phases).toEqual(['STARTING', 'RUNNING']);
    expect(story.state.work).toEqual([]);
  });

  it('is queued again after a lost lease only if it is declared safe to retry', () => {
    const story = DeploymentStory.running();
    story.requestTask('backup', { retrySafe: true });
    story.requestTask('migrate');
    for (const task of ['migrate', 'backup']) expect(story.claim('TASK', { task }).task).toBe(task);
    expect(story.wait(31).claim('TASK')).toMatchObject({ task: 'backup', attempt: 2 });
    expect(story.claim('TASK')).toBeNull();
  });

  it('outlives its revision, and has a source of its own', () => {
    const story = DeploymentStory.running();
    story.requestTask('restore', { source: 'snapshot-7' });
    story.intend({ work: ['BUILD'], source: 'abc' });
    const lease = story.claim('TASK');
    expect(lease).toMatchObject({ revision: 1, source: 'snapshot-7' });
    expect(story.finish(lease)).toMatchObject(ACCEPTED);
  });

  it('needs a deployment, and a name that is not open already', () => {
    expect(refusalOf(() => new DeploymentStory().requestTask('backup'))).toBe('NOT_FOUND deploymentId');
    const story = DeploymentStory.running();
    story.requestTask('backup');
    expect(refusalOf(() => story.requestTask('backup'))).toBe('CONFLICT task');
    story.finish(story.claim('TASK'));
    expect(refusalOf(() => story.requestTask('backup'))).toBeNull();
  });
});
