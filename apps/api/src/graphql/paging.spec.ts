import { describe, expect, it } from '@jest/globals';
import { connection, decodeCursor, encodeCursor, pageSize } from './paging.js';

describe('paging', () => {
  const count = () => Promise.resolve(3);

  it('ends a page at its last row, and knows from the extra row that more follow', () => {
    const { nodes, pageInfo } = connection(['a', 'b', 'c'], 2, (row) => [1, row], count);
    expect([nodes, pageInfo.hasNextPage]).toEqual([['a', 'b'], true]);
    expect(decodeCursor(pageInfo.endCursor!, ['number', 'string'])).toEqual([1, 'b']);
    expect(connection([], 2, () => [], count).pageInfo).toEqual({ hasNextPage: false, endCursor: null });
  });

  it.each(['', '!', encodeCursor([1]), encodeCursor(['a', 'b']), encodeCursor(['\0'])])(
    'refuses the cursor %j',
    (cursor) => {
      expect(() => decodeCursor(cursor, ['string'])).toThrow('after: is not a cursor of this list');
    },
  );

  it('bounds the size', () => {
    expect([pageSize(null), pageSize(0), pageSize(1000)]).toEqual([100, 0, 1000]);
    expect(() => pageSize(-1)).toThrow('first: must not be negative');
    expect(() => pageSize(1001)).toThrow(expect.objectContaining({ code: 'LIMIT_EXCEEDED' }));
  });
});
