import { expect, it } from '@jest/globals';
import type { PresentedStatus } from '#domain/freshness/present';
import { Subscriber } from './subscriber.js';

const status = { id: 'prod/shop/web', stack: 'prod/shop', phase: 'RUNNING' } as PresentedStatus;

function firstOfBacklog(changes: number) {
  const subscriber = new Subscriber(null!, { filter: {}, scopes: [] }, null!);
  for (let offered = 0; offered < changes; offered++) subscriber.offer(status, null);
  return subscriber.statuses(new AbortController().signal).next();
}

it('keeps a backlog of 10,000 changes, and ends a subscription that falls further behind', async () => {
  expect((await firstOfBacklog(10_000)).value).toBe(status);
  await expect(firstOfBacklog(10_001)).rejects.toMatchObject({
    code: 'LIMIT_EXCEEDED',
    details: { reason: 'SLOW_SUBSCRIBER' },
  });
});
