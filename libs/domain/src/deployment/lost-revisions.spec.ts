import { describe, expect, it } from '@jest/globals';
import { DeploymentStory } from '../../../../test/support/deployment-story.js';
import { contentId } from '../revisions/content-id.js';
import { decideRetirement } from './decide/actions.js';
import { applyTarget } from './queries.js';

/** A workload as the applier leaves it. */
const applied = (number: number, manifestsHash: string, version: number) => ({
  version,
  workload: {
    declaredRevision: number,
    declaredContent: contentId({ number, manifestsHash, images: [], source: null }),
  },
});

function deploy(story: DeploymentStory, manifestsHash: string) {
  const number = story.intend({ work: ['APPLY'], manifestsHash });
  story.finish(story.claim('APPLY'));
  return number;
}

/** The log ends after revision 1. */
function restored() {
  const story = new DeploymentStory();
  deploy(story, 'first');
  return story.runs(applied(1, 'first', 1));
}

const retire = (story: DeploymentStory) => story.decide((state) => decideRetirement(state, {}));

describe('after the log has lost revisions that the applier applied', () => {
  it('an intent passes over the numbers that the cluster shows', () => {
    const story = restored().runs(applied(4, 'lost', 4));
    expect(story.says).toBe('2 RUNNING');
    expect(deploy(story, 'lost')).toBe(5);
    expect(story.runs(applied(5, 'lost', 4)).says).toBe('5 RUNNING');
  });

  it('an intent that came before the snapshot is not proven by the lost revision of its number', () => {
    const story = restored();
    expect(deploy(story, 'new')).toBe(2);
    expect(story.runs(applied(2, 'lost', 2)).says).toBe('2 APPLYING_RUNTIME_STATE');
    expect(story.runs(applied(2, 'new', 3)).says).toBe('2 RUNNING');
  });

  it('the lost intent, sent again, is proven by what is already there', () => {
    const story = restored();
    story.intend({ work: ['APPLY'], manifestsHash: 'lost' });
    story.runs(applied(2, 'lost', 2));
    story.finish(story.claim('APPLY'));
    expect(story.wait(20).says).toBe('2 RUNNING');
  });

  it('a number that no lost revision could have had is not passed over', () => {
    const story = restored().runs({ version: 2, workload: { declaredRevision: 2 ** 31 - 1 } });
    expect(deploy(story, 'new')).toBe(3);
  });

  it('a retirement covers what they made', () => {
    const story = restored().runs(applied(4, 'lost', 4));
    retire(story);
    expect(applyTarget(story.state)).toMatchObject({ revision: 4, retired: true });
  });

  it('a retirement that one of them undid is undone again', () => {
    const story = restored();
    retire(story);
    story.vanish().runs(applied(2, 'lost', 2));
    expect([story.says, applyTarget(story.state)]).toEqual(['2 RUNNING', null]);
  });
});
