import { describe, expect, it } from '@jest/globals';
import { readyPod } from '../../../../test/support/observations.js';
import { checksumOf, formatChecksum } from './checksum.js';

describe('a checksum', () => {
  it('never changes, as agents of earlier releases are compared by it', () => {
    expect(formatChecksum(checksumOf({ name: 'grüß', list: [1, true, null], inner: {} }))).toBe(
      '99907235f06d',
    );
  });

  it('ignores what a trip through JSON and a database changes', () => {
    expect(checksumOf({ a: 1, b: [2], c: undefined })).toBe(checksumOf({ b: [2], a: 1 }));
  });

  it('tells apart values that differ only in their order or place', () => {
    const values = [
      [1, 2],
      [2, 1],
      [[1], 2],
      [12],
      { a: 1, b: 2 },
      { a: 2, b: 1 },
      { a: { b: 1 } },
      { b: { a: 1 } },
      [],
      {},
    ];
    expect(new Set(values.map(checksumOf)).size).toBe(values.length);
  });

  it('differs for each of 20,000 pods that are nearly alike', () => {
    const sums = Array.from({ length: 20_000 }, (_, index) =>
      checksumOf({ ...readyPod(), createdAt: index }),
    );
    expect(new Set(sums).size).toBe(sums.length);
  });
});
