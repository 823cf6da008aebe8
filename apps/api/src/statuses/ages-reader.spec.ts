import { expect, it } from '@jest/globals';
import { AgesReader } from './ages-reader.js';

it.each([0, 1, 2, 3])('holds the cluster of a write that is projected after %i reads', async (before) => {
  let reads = 0;
  const projected = () => ++reads > before;
  const position = () => (projected() ? '2' : '1');
  const database = { query: async () => (projected() ? [{ cluster: 'prod' }] : []) };
  const engine = {
    log: { head: async () => '2' },
    readModels: {
      projectedThrough: async (_, waitMs) => {
        if (waitMs > 0) reads = before;
        return { position: position() };
      },
    },
    readAges: async (clusters) => ({ position: position(), clusters }),
  };
  expect(await new AgesReader(database, engine).read({ scopes: ['*/bank'], atLeast: '2' })).toEqual({
    position: '2',
    clusters: ['prod'],
  });
});
