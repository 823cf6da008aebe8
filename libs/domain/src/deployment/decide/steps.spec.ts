import { expect, it } from '@jest/globals';
import { DeploymentStory } from '../../../../../test/support/deployment-story.js';
import { crashLoopReport } from '../../../../../test/support/observations.js';
import { DEFAULT_DEADLINES } from '../../catalogue/deadlines.js';
import { applyTarget } from '../queries.js';
import { decideCancel, decideRetirement, decideRetry, decideRollback } from './actions.js';

const STEPS = [
  { name: 'smoke', when: 'AFTER' },
  { name: 'migrate', when: 'BEFORE' },
  { name: 'seed', when: 'BEFORE' },
];
const second = { version: 2, workload: { declaredRevision: 2 } };

/** Revision 1 was applied and runs, and revision 2 has three steps. */
function released(intent = {}) {
  const story = new DeploymentStory();
  story.workersAlive = true;
  story.intend({ work: ['APPLY'], manifestsHash: 'one' });
  story.finish(story.claim('APPLY'));
  story.runs({ workload: { declaredRevision: 1 } });
  story.intend({ work: ['APPLY'], manifestsHash: 'two', steps: STEPS, ...intent });
  return story;
}

const at = ({ says, status }: DeploymentStory) => `${says} ${status.step?.name ?? ''}`.trim();
const retry = (story: DeploymentStory) => story.decide((state, alive) => decideRetry(state, {}, alive));

function applied() {
  const story = released();
  for (const kind of ['STEP', 'STEP', 'APPLY']) story.finish(story.claim(kind));
  return story;
}

it('runs the steps in order around the apply, and is proven only after the last', () => {
  const story = released({ work: ['BUILD', 'APPLY'] });
  const seen = [];
  for (const kind of ['BUILD', 'STEP', 'STEP']) {
    expect(story.claim('APPLY')).toBeNull();
    story.finish(story.claim(kind));
    seen.push(at(story));
  }
  story.finish(story.claim('APPLY'));
  expect(story.claim('STEP')).toBeNull();
  const phases = story.phases.length;
  seen.push(at(story.runs(second)));
  expect([story.phases.slice(phases), story.revision(2).outcome]).toEqual([['STARTING'], null]);
  story.finish(story.claim('STEP'));

  expect([...seen, at(story)]).toEqual([
    '2 APPLYING_RUNTIME_STATE STEP_PENDING migrate',
    '2 APPLYING_RUNTIME_STATE STEP_PENDING seed',
    '2 ARTIFACT_READY QUEUED',
    '2 STARTING STEP_PENDING smoke',
    '2 RUNNING',
  ]);
});

it('fails with the step, goes on holding the old revision, and on a retry repeats only that step', () => {
  const story = released();
  story.finish(story.claim('STEP'));
  story.finish(story.claim('STEP'), 'FAILED', { detail: 'no such table' });
  expect([at(story.wait(600)), story.claim('APPLY')]).toEqual(['2 FAILED STEP_FAILED seed', null]);
  expect(story.status).toMatchObject({
    health: 'HEALTHY',
    servingRevision: 1,
    operator: { rawText: 'no such table' },
  });
  expect(applyTarget(story.state)).toEqual({ revision: 1, repairSuspended: false, retired: false });

  retry(story);
  expect(story.claim('STEP')).toMatchObject({ step: 'seed', attempt: 2, stepFailures: 1 });
});

it('gives a step whose lease was lost to the next worker as the same run', () => {
  const story = released();
  const lost = story.claim('STEP');
  expect(story.wait(40).claim('STEP')).toMatchObject({ step: 'migrate', attempt: 2, stepFailures: 0 });
  expect(story.finish(lost)).toMatchObject({ rejection: 'STALE_LEASE' });
});

it('fails a step that outlasts its deadline', () => {
  const story = released({ deadlines: { ...DEFAULT_DEADLINES, step: 60_000 } });
  story.claim('STEP', { leaseMs: 600_000 });
  expect(at(story.wait(61))).toBe('2 FAILED STEP_FAILED migrate');
});

it('starts no further step of a superseded revision', () => {
  const story = released();
  const lease = story.claim('STEP');
  story.intend({ work: ['APPLY'], manifestsHash: 'three' });
  expect([story.finish(lease).rejection, story.claim('STEP')]).toEqual(['SUPERSEDED_REVISION', null]);
});

it('starts no later step for a revision that is not proven, or was cancelled', () => {
  expect(applied().observe(crashLoopReport(second)).wait(600).claim('STEP')).toBeNull();
  const cancelled = applied();
  cancelled.decide((state) => decideCancel(state, {}));
  expect([cancelled.runs(second).says, cancelled.claim('STEP')]).toEqual(['2 FAILED CANCELLED', null]);
});

it('stays failed after a later step has failed, although its pods run', () => {
  const story = applied().runs(second);
  story.finish(story.claim('STEP'), 'FAILED');
  expect(at(story.wait(600))).toBe('2 FAILED STEP_FAILED smoke');
  retry(story);
  story.finish(story.claim('APPLY'));
  story.finish(story.wait(20).claim('STEP'));
  expect(story.says).toBe('2 RUNNING');
});

it('cancels a later step of a revision that failed and then came up', () => {
  const story = applied().observe(crashLoopReport(second)).wait(600).runs(second).wait(600);
  const lease = story.claim('STEP');
  expect([lease.step, story.revision(2).outcome]).toEqual(['smoke', 'FAILED']);
  story.decide((state) => decideCancel(state, {}));
  expect([story.state.work, story.finish(lease).rejection]).toEqual([[], 'STALE_LEASE']);
});

it('runs none in a rollback', () => {
  const story = applied().runs(second);
  story.finish(story.claim('STEP'));
  story.intend({ work: ['APPLY'], manifestsHash: 'three' });
  story.decide((state, alive) => decideRollback(state, { deadlines: DEFAULT_DEADLINES }, alive));
  expect([story.revision(4).rollbackOf, story.claim('STEP'), story.claim('APPLY').revision]).toEqual([
    2,
    null,
    4,
  ]);
});

it('refuses a rollback to a revision whose migration has not succeeded', () => {
  const story = released();
  story.finish(story.claim('STEP'), 'FAILED');
  story.intend({ work: ['APPLY'], manifestsHash: 'three' });
  const rollback = { toRevision: 2, deadlines: DEFAULT_DEADLINES };
  expect(() => story.decide((state, alive) => decideRollback(state, rollback, alive))).toThrow(
    'a step of revision 2 has not succeeded',
  );
});

it('retires what a first step made', () => {
  const story = new DeploymentStory();
  story.intend({ work: ['APPLY'], manifestsHash: 'one', steps: STEPS });
  story.claim('STEP');
  story.decide((state) => decideRetirement(state, {}));
  expect(applyTarget(story.state)).toMatchObject({ revision: 1, retired: true });
});
