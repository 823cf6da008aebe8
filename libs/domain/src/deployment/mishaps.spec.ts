import { describe, expect, it } from '@jest/globals';
import { DeploymentStory } from '../../../../test/support/deployment-story.js';
import { startingReport } from '../../../../test/support/observations.js';

describe('a deployment, after unlikely turns of events', () => {
  it('stays failed, and is not deleting, when its workload went during the rollout', () => {
    const story = DeploymentStory.running();
    story.intend({ images: ['registry.example/web:2'] });
    story
      .observe(startingReport({ version: 2 }))
      .vanish()
      .wait(600);
    expect(story.says).toBe('2 FAILED WORKLOAD_MISSING');
    story.requestTask('backup');
    expect(story.says).toBe('2 FAILED WORKLOAD_MISSING');
  });
});
