import { expect, it } from '@jest/globals';
import { PROCESS_CLOCK } from '#engine/clock';
import { MemoryLog } from '#events/memory/memory-log';
import { recordRevocation } from './record-revocation.js';

it('records each revocation once, though repeats race or come many events later', async () => {
  const log = new MemoryLog();
  const revokedAt = Date.now();
  const record = (id: string) =>
    recordRevocation(
      { log, clock: PROCESS_CLOCK },
      { id, name: id, revokedAt },
      { actor: { kind: 'USER', name: 'admin' } },
    );
  const ids = Array.from({ length: 450 }, (_, index) => `token-${index}`);

  await Promise.all([record(ids[0]), record(ids[0])]);
  for (const id of [...ids, ...ids]) await record(id);

  expect(await log.readAll(null, 1000)).toMatchObject(
    ids.map((id) => ({ type: 'TokenRevoked', data: { id } })),
  );
});
