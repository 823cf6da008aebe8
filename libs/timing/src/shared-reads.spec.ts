import { expect, it } from '@jest/globals';
import { SharedReads } from './shared-reads.js';

it('answers callers that come together from one read, each with its own values', async () => {
  const fetched = [];
  const reads = new SharedReads(async (keys: number[]) => (fetched.push(keys), keys.map((key) => key * 10)));
  expect(await Promise.all([reads.read([1, 2]), reads.read([]), reads.read([2, 3])])).toEqual([
    [10, 20],
    [],
    [20, 30],
  ]);
  expect(fetched).toEqual([[1, 2, 2, 3]]);
});

it('never answers from a read that began before the call', async () => {
  let version = 1;
  let second;
  const reads = new SharedReads(async (keys: string[]) => {
    const values = keys.map(() => version);
    version += 1;
    second ??= reads.read(['a']);
    return values;
  });
  expect([await reads.read(['a']), await second]).toEqual([[1], [2]]);
});

it('fails all who wait when a read fails, and then goes on', async () => {
  let down = true;
  const reads = new SharedReads((keys: string[]) =>
    down ? Promise.reject(new Error('down')) : Promise.resolve(keys),
  );
  const results = await Promise.allSettled([reads.read(['a']), reads.read(['b'])]);
  expect(results.map(({ status }) => status)).toEqual(['rejected', 'rejected']);
  down = false;
  expect(await reads.read(['c'])).toEqual(['c']);
});
