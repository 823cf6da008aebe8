import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { expect, it } from '@jest/globals';
import { type Share, Shares, withShare } from './shares.js';

function rig(waitMs = 600_000) {
  const shares = new Shares({ each: { read: 1, scan: 1, write: 1 }, scans: 1, all: 1, waitMs });
  const started: string[] = [];
  const gate = Promise.withResolvers<void>();
  const query = (owner: string | null, kind: Share['kind'] = 'read') =>
    withShare(owner ? { owner, kind } : null, () =>
      shares.run(() => {
        started.push(owner ?? 'nobody');
        return gate.promise;
      }),
    );
  return { shares, started, query, open: gate.resolve };
}

it("runs a query with no owner at once, and another owner's before a backlog", async () => {
  const { started, query, open } = rig();
  const queries = [query('a'), query('a'), query('a'), query('b')];
  await nextTurn();
  queries.push(query(null));
  expect(started).toEqual(['a', 'nobody']);
  open();
  await Promise.all(queries);
  expect(started).toEqual(['a', 'nobody', 'b', 'a', 'a']);
});

it('gives work that holds the last turn a further query', async () => {
  const { shares } = rig();
  const nested = () => shares.run(() => shares.run(() => Promise.resolve('done')));
  expect(await withShare({ owner: 'a', kind: 'write' }, nested)).toBe('done');
});

it('refuses a query that has waited too long', async () => {
  const { started, query, open } = rig(500);
  const first = query('a', 'scan').catch(() => undefined);
  const late = query('a', 'scan').catch((error) => error);
  await sleep(600);
  open();
  await first;
  expect(await late).toMatchObject({ code: 'UNAVAILABLE', details: { reason: 'DATABASE_BUSY' } });
  expect(started.length).toBeLessThan(2);
});
