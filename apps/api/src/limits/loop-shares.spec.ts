import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, it } from '@jest/globals';
import { LoopShares } from './loop-shares.js';

function keepBusy(ms: number) {
  for (const until = performance.now() + ms; performance.now() < until;);
}

it("lets another token in between one token's slow calls, however late their work starts", async () => {
  const shares = new LoopShares();
  const order: string[] = [];
  const slow = ['first', 'second'].map(async (name) => {
    await shares.waitForTurn('slow');
    await Promise.resolve();
    keepBusy(60);
    order.push(name);
  });
  await nextTurn();
  await shares.waitForTurn('other');
  order.push('other');
  await Promise.all(slow);
  expect(order).toEqual(['first', 'other', 'second']);
});

it('holds no turn for a call that waits', async () => {
  const shares = new LoopShares();
  const { promise, resolve } = Promise.withResolvers<string>();
  const waiting = shares.waitForTurn('one').then(() => promise);
  await shares.waitForTurn('one');
  resolve('answered');
  expect(await waiting).toBe('answered');
});
