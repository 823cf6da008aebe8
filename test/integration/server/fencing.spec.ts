import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { acquireProjectorLease, renewProjectorLease } from '#database/operational/projector-lease';
import { claimCheckpoint, readCheckpoint } from '#database/read-models/checkpoint';
import { systemStream } from '#domain/events/streams';
import { HOUR_MS } from '#domain/time';
import { CheckpointMoved, Projection } from '#engine/fold/projection';
import { StallWatch } from '#engine/fold/stall-watch';
import { type Host, openHost } from '#host/host';
import { createLogger } from '#host/logger';
import { readSettings } from '#host/settings';
import { createTestDatabase, describeWithPostgres, type TestDatabase } from '../../support/postgres.js';

describeWithPostgres('a projector that wakes after an hour', () => {
  let database: TestDatabase;
  let host: Host;
  beforeAll(async () => {
    database = await createTestDatabase();
    host = await openHost(readSettings({ CANDOR_DATABASE_URL: database.url }), createLogger({}));
  });
  afterAll(async () => {
    await host?.close();
    await database?.drop();
  });

  /** Takes the lease and the read models, and lets the lease run out at once. */
  async function lead(holder: string) {
    const token = (await acquireProjectorLease(host.database, holder, 0))!;
    const claimed = (await claimCheckpoint(host.database, token))!;
    const checkpoint = { ...claimed, projectedThrough: Date.now() - HOUR_MS };
    const projection = await Projection.open({ target: host.readModels, log: host.log, checkpoint });
    const catchUp = () => projection.catchUp({ refreshBefore: Date.now() });
    return { token, catchUp, wake: () => new StallWatch(host, projection).around(catchUp) };
  }

  const lastStall = () => host.log.readLast(systemStream('projector'));

  it('writes nothing once another has taken over', async () => {
    const old = await lead('old');
    await lead('new');
    const checkpoint = await readCheckpoint(host.database);

    await expect(old.wake()).rejects.toThrow(CheckpointMoved);
    await expect(old.catchUp()).rejects.toThrow(CheckpointMoved);
    expect(await renewProjectorLease(host.database, old.token, HOUR_MS)).toBe(false);
    expect(await claimCheckpoint(host.database, old.token)).toBeNull();
    expect(await readCheckpoint(host.database)).toEqual(checkpoint);
    expect(await lastStall()).toBeFalsy();
  });

  it('commits nothing that it read before a failover took it from the log', async () => {
    const token = (await acquireProjectorLease(host.database, 'reader', 0))!;
    const checkpoint = (await claimCheckpoint(host.database, token))!;
    await host.audit(
      'access',
      { type: 'TokenRevoked', data: { id: '1', name: 'lost' } },
      { kind: 'USER', name: 'test' },
    );
    const readAll = async (after, limit) => {
      const events = await host.log.readAll(after, limit);
      await host.database.query(`UPDATE events SET id = gen_random_uuid() WHERE stream = 'system-access'`);
      return events;
    };
    const options = { target: host.readModels, log: { readAll }, checkpoint };
    await expect((await Projection.open(options)).catchUp()).rejects.toThrow(CheckpointMoved);
    expect(await readCheckpoint(host.database)).toEqual(checkpoint);
  });

  it('takes a lease that was given before the clock was set back', async () => {
    await acquireProjectorLease(host.database, 'dead', HOUR_MS);
    expect(await acquireProjectorLease(host.database, 'standby', 0)).not.toBeNull();
  });

  it('puts its stall on record when nobody has', async () => {
    await (await lead('alone')).wake();
    expect(await lastStall()).toMatchObject({ type: 'ProjectorStalled' });
  });
});
