import { expect, it } from '@jest/globals';
import { POD_REASONS } from '../runtime/pod-cause.js';
import { advise } from './advise.js';
import { REASONS } from './reasons.js';

it.each(Object.keys(REASONS))(
  '%s says what to do, whose move it is, and whether a retry is safe',
  (reason) => {
    expect(advise({ phase: 'FAILED', stage: null, reason })).toMatchObject({
      nextAction: expect.stringMatching(/\.$/),
      nextActionOwner: expect.stringMatching(/^(USER|PLATFORM)$/),
      retrySafe: expect.any(Boolean),
    });
  },
);

it('knows every reason of a pod, at its stage', () => {
  for (const [reason, stage] of Object.entries(POD_REASONS)) expect(REASONS[reason].stages).toEqual([stage]);
});

it('names the stage and the expected evidence of a timeout, and says that the app still serves', () => {
  const advice = advise({
    phase: 'FAILED',
    stage: 'IMAGE_PULL',
    reason: 'IMAGE_PULL_FAILED',
    timedOut: true,
    health: 'DEGRADED',
  });
  expect(advice.message).toBe(
    'The image could not be downloaded. The image pull stage timed out: Candor expected the image to be downloaded. The app is still serving.',
  );
  expect(advice.expectedEvidence).toBe('The image to be downloaded.');
});

it('repeats neither a reason nor a kind that it does not know', () => {
  const advice = advise({
    phase: 'FAILED',
    stage: null,
    reason: 'Smuggled',
    blindSpots: [{ kind: 'Smuggled', cause: 'FORBIDDEN' }],
  });
  expect(advice.unknowns).toHaveLength(1);
  expect(JSON.stringify(advice)).not.toContain('Smuggled');
});
