import { describe, expect, it } from '@jest/globals';
import { DeploymentStory } from '../../../../../test/support/deployment-story.js';
import { crashLoopReport, healthyReport, startingReport } from '../../../../../test/support/observations.js';
import { HOUR_MS } from '../../time.js';
import { decideClockStep } from './clock-step.js';

function step(story: DeploymentStory, byMs: number) {
  story.now += byMs;
  story.decide((state) => ({ facts: decideClockStep(state, story.now, Math.max(0, byMs)), result: null }));
  return story;
}

const running = () => DeploymentStory.running();
const acting = (story: DeploymentStory, act: (story: DeploymentStory) => unknown) => (act(story), story);

const WAITS: Record<string, () => DeploymentStory> = {
  settling: () => new DeploymentStory().observe(healthyReport()),
  'a probe that never passes': () => new DeploymentStory().observe(startingReport()),
  'pods that are ready again': () => running().observe(startingReport()).wait(30).observe(healthyReport()),
  'a workload that never comes': () => acting(running(), (story) => story.intend({ images: ['other:1'] })),
  'a queue with no worker': () => acting(running(), (story) => story.intend({ work: ['BUILD'] })),
  'a lease': () => acting(running(), (story) => [story.intend({ work: ['BUILD'] }), story.claim('BUILD')]),
};

/** What the status says after each second. */
const secondBySecond = (story: DeploymentStory) => Array.from({ length: 400 }, () => story.wait(1).says);

/** The paths of the instants in the runtime's memory that are not Kubernetes' own. */
function instantsOf(value, path = ''): [string, number][] {
  if (typeof value === 'number') return value > 1e12 ? [[path, value]] : [];
  if (typeof value !== 'object' || value === null || /\.(pod|resource)$/.test(path)) return [];
  return Object.entries(value).flatMap(([key, inner]) => instantsOf(inner, `${path}.${key}`));
}

describe.each([HOUR_MS, -HOUR_MS])('a step of the clock by %d ms', (byMs) => {
  it.each(Object.keys(WAITS))('neither shortens nor lengthens the wait for %s', (name) => {
    const expected = secondBySecond(WAITS[name]());
    expect(new Set(expected).size).toBeGreaterThan(1);
    expect(secondBySecond(step(WAITS[name](), byMs))).toEqual(expected);
  });

  it('moves every instant that the runtime remembers', () => {
    const story = running().observe(startingReport()).wait(2).observe(healthyReport()).wait(2);
    story
      .observe(startingReport())
      .wait(2)
      .observe(crashLoopReport({ replicas: 1 }));
    story.intend({ work: ['BUILD'] });
    const remembered = () => {
      const { pods, ...rest } = story.state.runtime;
      return instantsOf({ ...rest, pods: [...pods.values()] });
    };
    const before = remembered();
    expect(before.length).toBeGreaterThan(7);
    step(story, byMs);
    expect(Object.fromEntries(remembered())).toEqual(
      Object.fromEntries(before.map(([path, at]) => [path, at + byMs])),
    );
  });
});

it('lets a new rollout settle in its usual time after the clock was an hour ahead', () => {
  const story = step(step(new DeploymentStory().observe(healthyReport()), HOUR_MS).wait(20), -HOUR_MS);
  story.observe(healthyReport({ version: 2 }));
  expect([story.wait(14).says, story.wait(1).says]).toEqual(['2 STARTING', '2 RUNNING']);
});

it('appends nothing for a step forward where nothing waits', () => {
  const story = running();
  expect(story.appendedBy(() => step(story, HOUR_MS))).toEqual([]);
});
