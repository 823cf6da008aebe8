import { expect, it } from '@jest/globals';
import { DeploymentStory, refusalOf } from '../../../../../test/support/deployment-story.js';

it('appends the intent, its command and the end of the work that it supersedes as one decision', () => {
  const story = new DeploymentStory();
  const intend = () => story.intend({ work: ['BUILD', 'APPLY'] });
  expect(story.appendedBy(intend)).toEqual(['IntentRecorded', 'WorkQueued']);
  story.claim('BUILD');
  expect(story.appendedBy(intend)).toEqual(['WorkCancelled', 'IntentRecorded', 'WorkQueued']);
  expect(story.revision(1)).toMatchObject({ outcome: 'SUPERSEDED', attempts: [{ outcome: 'CANCELLED' }] });
  expect(story.state.work).toMatchObject([{ revision: 2, kind: 'BUILD', attempt: 1, lease: null }]);
});

it('leaves the record of a revision that has ended alone, and says what still serves', () => {
  const story = DeploymentStory.running();
  story.intend({ work: ['BUILD'] });
  expect(story.revision(1).outcome).toBe('SUCCEEDED');
  expect(story.status).toMatchObject({ phase: 'WAITING_FOR_WORKER', health: 'HEALTHY', servingRevision: 1 });
});

it('answers a repeat with its first revision, however much has happened since', () => {
  const story = new DeploymentStory();
  const intent = { idempotency: { key: 'k', fingerprint: 'one' }, expectedRevision: 0 };
  story.intend(intent);
  story.intend();
  expect(story.appendedBy(() => expect(story.intend(intent)).toBe(1))).toEqual([]);
});

it.each([
  [{ expectedRevision: 1 }, null],
  [{ expectedRevision: 0 }, 'CONFLICT expectedRevision'],
  [{ expectedRevision: 2 }, 'CONFLICT expectedRevision'],
  [{ idempotency: { key: 'new', fingerprint: 'one' } }, null],
  [{ idempotency: { key: 'intent', fingerprint: 'other' } }, 'CONFLICT idempotencyKey'],
  [{ idempotency: { key: 'task', fingerprint: 'other' } }, 'CONFLICT idempotencyKey'],
])('at revision 1, an intent with %j gives %s', (intent, refusal) => {
  const story = new DeploymentStory();
  story.intend({ idempotency: { key: 'intent', fingerprint: 'one' } });
  story.requestTask('backup', { idempotency: { key: 'task', fingerprint: 'two' } });
  expect(refusalOf(() => story.intend(intent))).toBe(refusal);
});
