import { expect, it } from '@jest/globals';
import { MEBIBYTE } from './limits.js';
import { MemoryShares } from './memory-shares.js';

const viewer = (id: string) => ({ id, roles: ['VIEWER' as const] });

it("refuses what is over a token's share, until a request is answered", () => {
  const shares = new MemoryShares(10 * MEBIBYTE);
  const first = shares.claim(viewer('a'));
  first.add(10 * MEBIBYTE);
  expect(() => shares.claim(viewer('a')).add(1)).toThrow("This token's unanswered requests may hold 10 MiB");
  first.release();
  first.release();
  shares.claim(viewer('a')).add(10 * MEBIBYTE);
  expect(() => shares.claim(viewer('a')).add(1)).toThrow("This token's");
});

it('lets in small requests and agents while a few readers hold all that they may', () => {
  const shares = new MemoryShares(10 * MEBIBYTE);
  for (const id of ['a', 'b']) shares.claim(viewer(id)).add(10 * MEBIBYTE);
  expect(() => shares.claim(viewer('c')).add(2 * MEBIBYTE)).toThrow(
    "All tokens' unanswered requests may hold 20 MiB",
  );
  expect(() => shares.claim(viewer('c')).add(1000)).not.toThrow();
  expect(() => shares.claim({ id: 'd', roles: ['AGENT'] }).add(10 * MEBIBYTE)).not.toThrow();
});
