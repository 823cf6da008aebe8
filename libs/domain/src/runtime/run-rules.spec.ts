import { describe, expect, it } from '@jest/globals';
import { crashingPod, startingPod } from '../../../../test/support/observations.js';
import { controlled, fresh, waitingPod } from '../../../../test/support/verdict-stories.js';

describe('runs', () => {
  const schedule = (result?: { succeeded: boolean; at: number }) => ({
    resources: [controlled({ type: 'schedule', ...(result && { result: { word: 'Ended', ...result } }) })],
  });

  it('keeps a CronJob failing after its Job is pruned, until a run succeeds', () => {
    const judged = fresh()
      .report(schedule())
      .report(schedule({ succeeded: true, at: 1 }));
    judged.report(schedule({ succeeded: false, at: 2 })).report(schedule({ succeeded: true, at: 1 }));
    expect(judged.story).toEqual(['STARTING AWAITING_FIRST_RUN', 'RUNNING', 'DEGRADED JOB_FAILED']);
    expect(judged.report(schedule({ succeeded: true, at: 3 })).says).toBe('RUNNING');
  });

  it('lets a Job run for as long as it likes, and leaves its restarts to its own verdict', () => {
    const judged = fresh().report({
      resources: [controlled({ type: 'job' })],
      pods: [{ ...startingPod(), finite: true }],
    });
    expect(judged.wait(86_400).says).toBe('STARTING');
    expect(judged.report({ pods: [{ ...crashingPod({}, 0, 5), finite: true }] }).says).toBe(
      'STARTING CRASH_LOOP',
    );
  });

  it('fails a Job whose image cannot be pulled, which Kubernetes would wait on for ever', () => {
    const judged = fresh().report({
      resources: [controlled({ type: 'job' })],
      pods: [waitingPod('ErrImagePull')],
    });
    expect(judged.wait(60).says).toBe('FAILED IMAGE_PULL_FAILED');
  });
});
