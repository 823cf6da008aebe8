import { randomUUID } from 'node:crypto';
import { EventStoreDBClient, jsonEvent } from '@eventstore/db-client';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { EventStoreLog } from '#events/eventstore/eventstore-log';
import { type EventStoreTestServer, startEventStore } from '../../support/eventstore-server.js';
import { eventually } from '../../support/eventually.js';
import { newEvents, newStream } from '../../support/log-contract.js';
import { freePort } from '../../support/postgres-local.js';

describe('the EventStoreDB adapter', () => {
  let server: EventStoreTestServer;
  let log: EventStoreLog;
  const firstAppend = () => ({ stream: newStream(), expectedVersion: 0, events: newEvents(2) });

  beforeAll(async () => {
    server = await startEventStore();
    log = await EventStoreLog.open(server.url.replace('esdb', 'kurrentdb'));
  });

  afterAll(async () => {
    await log.close();
    await server.stop();
  });

  it('is tested against a server that refuses an append over 1 MiB', async () => {
    const client = EventStoreDBClient.connectionString(server.url);
    const event = jsonEvent({ type: 'Large', data: { text: 'x'.repeat(1024 * 1024) } });
    await expect(client.appendToStream('large', event)).rejects.toMatchObject({
      type: 'maximum-append-size-exceeded',
    });
    await client.dispose();
  });

  it("takes its own last event for the head, and reads past other applications' events", async () => {
    const { position } = await log.append(firstAppend());
    server.records.writeForeign('orders-1', 100);
    expect([await log.head(), await log.head(), await log.readAll(position, 1)]).toEqual([
      position,
      position,
      [],
    ]);
    server.records.writeForeign('orders-2', 40);
    const next = firstAppend();
    await log.append(next);
    expect(await log.readAll(position, 5)).toMatchObject(next.events);
  });

  it('reports a timeout as an unknown outcome, which a retry settles without doubling', async () => {
    const impatient = await eventually(() => EventStoreLog.open(server.url, { timeoutMs: 300 }));
    const append = firstAppend();
    server.swallowAnswers = true;
    await expect(impatient.append(append)).rejects.toMatchObject({ code: 'UNAVAILABLE' });
    const stored = await eventually(() => log.readLast(append.stream));
    server.swallowAnswers = false;
    expect(await log.append(append)).toEqual({ version: 2, position: stored.position });
    await impatient.close();
  });

  it('answers UNAVAILABLE while the server is away, then appends and wakes readers again', async () => {
    let hints = 0;
    log.onAppend(() => hints++);
    await eventually(() => hints > 0);
    await server.stop();
    const append = firstAppend();
    await expect(log.append(append)).rejects.toMatchObject({ code: 'UNAVAILABLE' });
    await expect(log.readAll(null, 1)).rejects.toMatchObject({ code: 'UNAVAILABLE' });
    hints = 0;
    await server.start();
    expect(await eventually(() => log.append(append))).toMatchObject({ version: 2 });
    await eventually(() => hints > 0);
  });

  it('reads a damaged record as unreadable, and goes on', async () => {
    const stream = newStream();
    const damaged = { id: randomUUID(), type: 'Cut', data: Buffer.from('{"a":'), metadata: Buffer.alloc(0) };
    server.records.append(`candor-${stream}`, -1, [damaged]);
    await log.append({ stream, expectedVersion: 1, events: newEvents(1) });
    const events = await log.readStream({ stream, afterVersion: 0 }, 9);
    expect(events.map(({ type }) => type)).toEqual(['UnreadableEvent', 'SomethingHappened']);
  });

  it('starts through a follower, and follows the leader with appends, reads and hints', async () => {
    const [first, second] = [await startEventStore(server.records), await startEventStore(server.records)];
    const lead = (leader: EventStoreTestServer) => {
      for (const node of [first, second]) node.leader = node === leader ? undefined : leader;
    };
    lead(second);
    const moved = await EventStoreLog.open(first.url);

    lead(first);
    const appends = Array.from({ length: 100 }, firstAppend);
    const appended = await Promise.all(appends.map((append) => moved.append(append)));
    expect(appended.map(({ version }) => version)).toEqual(appends.map(() => 2));

    lead(second);
    const streams = await moved.readStreams(appends.map(({ stream }) => ({ stream, afterVersion: 0 })));
    expect([...streams.values()]).toMatchObject(appends.map(({ events }) => events));

    lead(first);
    let hints = 0;
    moved.onAppend(() => hints++);
    await eventually(() => hints === 1);
    await moved.append(firstAppend());
    await eventually(() => hints === 3);

    first.leader = second;
    await expect(moved.head()).rejects.toMatchObject({ code: 'UNAVAILABLE' });
    await moved.close();
    await Promise.all([first.stop(), second.stop()]);
  });

  it('names the setting, and never the password, when it cannot start', async () => {
    const address = `me:s3cret@127.0.0.1:${await freePort()}`;
    const messages = await Promise.all(
      [`esdb://${address}?tls=false`, `esdb://${address}?tls=maybe`].map((url) =>
        EventStoreLog.open(url).catch(({ message }) => message),
      ),
    );
    expect(messages[0]).toMatch(/^CANDOR_EVENTSTORE_URL: cannot reach EventStoreDB: .*ECONNREFUSED/);
    expect(messages[1]).toMatch(/^CANDOR_EVENTSTORE_URL: must look like esdb:/);
    expect(messages.join()).not.toContain('s3cret');
  });
});
