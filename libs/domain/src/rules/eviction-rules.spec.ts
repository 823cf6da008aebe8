import { describe, expect, it } from '@jest/globals';
import { readyPod, startingPod } from '../../../../test/support/observations.js';
import { fresh, replicas, running, START } from '../../../../test/support/verdict-stories.js';

describe('pods that their node throws out', () => {
  const dead = (word: string, index: number, at = START) =>
    ({ ...startingPod({ at }, index), phase: 'Failed', ended: { word } }) as const;
  const starting = () => fresh().report({ resources: [replicas({ wanted: 1 })], pods: [startingPod()] });

  it('are named from the second eviction, fail a revision at the third, and are forgiven by a pod that settles', () => {
    const judged = starting();
    const evict = (index: number) => judged.report({ pods: [dead('Evicted', index)] }).says;
    expect([1, 2, 3].map(evict)).toEqual(['STARTING', 'STARTING EVICTED', 'FAILED EVICTED']);
    expect(judged.report({ pods: [readyPod()] }).wait(14).says).toBe('FAILED EVICTED');
    expect(judged.wait(1).says).toBe('RUNNING');
  });

  it('are not forgiven, when evicted one after another, until a replacement has outlived them', () => {
    const judged = starting()
      .report({ pods: [dead('Evicted', 1)] })
      .wait(40);
    judged.report({ pods: [dead('Evicted', 2, judged.now)] }).wait(40);
    judged.report({ pods: [readyPod({ at: judged.now })] });
    expect([judged.wait(59).says, judged.wait(1).says]).toEqual(['STARTING EVICTED', 'RUNNING']);
  });

  it('fail a revision by the scheduling deadline when they are refused again and again', () => {
    const pods = [1, 2].map((index) => dead('SysctlForbidden', index));
    const judged = fresh().report({ resources: [replicas({ wanted: 1 })], pods });
    expect([judged.wait(599).says, judged.wait(1).says]).toEqual([
      'STARTING REFUSED_BY_NODE',
      'FAILED REFUSED_BY_NODE',
    ]);
  });

  it('are remembered when their controller deletes them at once, as a StatefulSet does', () => {
    const judged = fresh().report({ resources: [replicas({ wanted: 1 })] });
    for (let index = 0; index < 21; index++) {
      const pod = dead('SysctlForbidden', index, judged.now);
      judged
        .report({ pods: [pod] })
        .report({ removedPods: [pod.uid] })
        .wait(30);
    }
    expect(judged.story).toEqual(['STARTING', 'STARTING REFUSED_BY_NODE', 'FAILED REFUSED_BY_NODE']);
    expect(judged.report({ pods: [readyPod({ at: judged.now }, 99)] }).wait(15).says).toBe('RUNNING');
  });

  it.each([
    ['had run for long', 'Evicted', START - 3_600_000],
    ['were refused before the last progress', 'OutOfcpu', START - 1000],
    ['went down with their node', 'Terminated', START],
  ])('are no fault if they %s', (_, word, at) => {
    const pods = [dead(word, 0, at), dead(word, 5, at), dead(word, 6, at), startingPod({}, 2)];
    expect(running().report({ pods }).says).toBe('RUNNING');
  });
});
