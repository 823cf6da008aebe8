import { expect, it } from '@jest/globals';
import { WindowReader, type PageArguments } from './window-reader.js';

/** A sorted list behind cursors that are keys, as the server's are. */
function listOf(length: number) {
  const list = { keys: Array.from({ length }, (_, key) => key), skips: 0 };
  const page = ({ first, after }: PageArguments) => {
    const rest = list.keys.filter((key) => after === null || key > Number(after));
    const nodes = rest.slice(0, first);
    const pageInfo = { hasNextPage: rest.length > first, endCursor: nodes.at(-1)?.toString() ?? null };
    return { nodes, pageInfo, totalCount: list.keys.length };
  };
  const source = {
    read: async (asked: PageArguments) => page(asked),
    skip: async (asked: PageArguments) => {
      list.skips++;
      return page(asked).pageInfo;
    },
  };
  return { list, source };
}

it('reaches the end of a long list in the largest steps, and only once', async () => {
  const { list, source } = listOf(30_000);
  const reader = new WindowReader();
  await reader.read('all', source, 29_900);
  const { start, nodes } = await reader.read('all', source, 29_900);
  expect([start, nodes[0], nodes.at(-1), list.skips]).toEqual([29_900, 29_900, 29_999, 30]);
});

it('finds its place again when every row has moved past its cursor', async () => {
  const { list, source } = listOf(3_000);
  const reader = new WindowReader();
  await reader.read('all', source, 2_000);
  list.keys = list.keys.map((key) => key - 10_000);
  expect((await reader.read('all', source, 2_000)).nodes[0]).toBe(-8_000);
});

it('falls back to rows that exist when the list is shorter than the offset', async () => {
  const reader = new WindowReader();
  await reader.read('all', listOf(3_000).source, 2_000);
  expect(await reader.read('few', listOf(3).source, 2_000)).toMatchObject({ start: 0, nodes: [0, 1, 2] });
});
