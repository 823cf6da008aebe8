import { describe, expect, it } from '@jest/globals';
import { pack } from './batches.js';

const pods = (count) => Array.from({ length: count }, (_, index) => ({ uid: `pod-${index}` }));
const report = (name, count) => ({ namespace: 'shop', name, resources: [], pods: pods(count) });

describe('packing reports', () => {
  it('fills batches up to the limit', () => {
    const parcels = [
      ...pack(
        ['a', 'b', 'c'].map((name) => report(name, 2)),
        200,
      ),
    ];
    expect(parcels.map((parcel) => parcel.map((batch) => batch.map(({ name }) => name)))).toEqual([
      [['a', 'b']],
      [['c']],
    ]);
  });

  it('splits a large deployment within one parcel, with its resources first and its removals last', () => {
    const [parcel, ...others] = pack([{ ...report('a', 30), podUids: ['pod-1'], removedPods: ['old'] }], 200);
    const parts = parcel.flat();
    expect(others).toEqual([]);
    expect(parts.flatMap((part) => part.pods ?? [])).toEqual(pods(30));
    expect(parts.filter((part) => 'resources' in part)).toEqual([parts[0]]);
    expect(parts.filter((part) => part.podUids ?? part.removedPods)).toEqual([parts.at(-1)]);
    expect(Math.max(...parts.map((part) => JSON.stringify(part).length))).toBeLessThanOrEqual(200);
  });
});
