import { randomUUID } from 'node:crypto';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import type { NewEvent, RecordedEvent } from '#domain/events/envelope';
import { type EventLog, MAX_APPEND_BYTES, VersionConflict } from '#events/event-log';

export interface LogFixture {
  log: EventLog;
  /** A second client of the same store, as another process would have. */
  peer?: EventLog;
  /** Makes the store forget truncated events, where it does that in its own time. */
  scavenge?: () => void;
  close(): Promise<unknown>;
}

export function newEvent(data: unknown = {}, overrides: Partial<NewEvent> = {}): NewEvent {
  return {
    id: randomUUID(),
    type: 'SomethingHappened',
    data,
    recordedAt: 1_800_000_000_001,
    occurredAt: 1_800_000_000_000,
    actor: { kind: 'AGENT', name: 'prod-agent' },
    correlationId: 'request-1',
    endsDecision: true,
    ...overrides,
  };
}

export const newEvents = (count: number) => Array.from({ length: count }, (_, n) => newEvent({ n }));
export const newStream = () => `deployment-prod/shop/${randomUUID()}`;

const versions = (events?: RecordedEvent[]) => events?.map(({ version }) => version);
const ids = (events: { id: string }[]) => events.map(({ id }) => id);

function appending(fixture: () => LogFixture) {
  it('gives back exactly what was appended, whatever the text', async () => {
    const { log } = fixture();
    const stream = `deployment-prod/shop/a:b_c.d~statefulset`;
    const awkward = 'NUL \0 tab \t line \r\n \\n quote "\' {,} lone \ud800 emoji 🚀 \u2028';
    const actor = { kind: 'USER' as const, name: awkward, onBehalfOf: awkward };
    const events = [
      newEvent({ [awkward]: [awkward, null, 1.5] }, { actor, correlationId: awkward, endsDecision: false }),
      newEvent(),
    ];
    const { version, position } = await log.append({ stream, expectedVersion: 0, events });
    expect(version).toBe(2);
    expect(await log.readStream({ stream, afterVersion: 0 }, 10)).toEqual([
      { ...events[0], stream, version: 1, position: expect.any(String) },
      { ...events[1], stream, version: 2, position },
    ]);
    expect(await log.head()).toBe(position);
  });

  it.each([0, 1, 3])('refuses expected version %d when the stream is at 2', async (expectedVersion) => {
    const { log } = fixture();
    const stream = newStream();
    const { position } = await log.append({ stream, expectedVersion: 0, events: newEvents(2) });
    await expect(log.append({ stream, expectedVersion, events: newEvents(3) })).rejects.toThrow(
      VersionConflict,
    );
    expect(await log.head()).toBe(position);
  });

  it('answers a retry with the first result, also after later appends and through another client', async () => {
    const { log, peer = log } = fixture();
    const append = { stream: newStream(), expectedVersion: 0, events: newEvents(2) };
    const [first, concurrent] = await Promise.all([log.append(append), log.append(append)]);
    await log.append({ ...append, expectedVersion: 2, events: newEvents(1) });
    expect([concurrent, await peer.append(append)]).toEqual([first, first]);
    expect((await log.readLast(append.stream))?.version).toBe(3);
  });

  it('takes a retry that differs for a conflict', async () => {
    const { log } = fixture();
    const append = { stream: newStream(), expectedVersion: 0, events: newEvents(2) };
    await log.append(append);
    for (const events of [
      [append.events[0], newEvent()],
      [...append.events, newEvent()],
    ]) {
      await expect(log.append({ ...append, events })).rejects.toThrow(VersionConflict);
    }
  });

  it('lets a conflict or a bad append fail alone among those started with it', async () => {
    const { log } = fixture();
    const start = (events: NewEvent[], expectedVersion = 0, stream = newStream()) =>
      log.append({ stream, expectedVersion, events }).then(
        async ({ position }) =>
          (await log.readLast(stream))?.position === position ? 'stored' : 'misplaced',
        (error) => error.message,
      );
    const outcomes = await Promise.all([
      start(newEvents(2)),
      start(newEvents(2), 7),
      start([newEvent({}, { id: 'one' })]),
      start([newEvent({}, { recordedAt: 1.5 })]),
      start(newEvents(1), 0, 'two\tparts'),
      start([]),
      start([newEvent({ text: 'é'.repeat(MAX_APPEND_BYTES / 2) })]),
      start([newEvent({ text: 'x'.repeat(MAX_APPEND_BYTES - 1000) })]),
      start(newEvents(3)),
    ]);
    const problems = [
      /Another writer/,
      /UUID/,
      /whole milliseconds/,
      /stream name/,
      /no events/,
      /limit is 900000/,
    ];
    expect(outcomes).toEqual([
      'stored',
      ...problems.map((text) => expect.stringMatching(text)),
      'stored',
      'stored',
    ]);
  });
}

function reading(fixture: () => LogFixture) {
  it('reads tails, pages and the last event of streams', async () => {
    const { log } = fixture();
    const [long, short, missing] = [newStream(), newStream(), newStream()];
    await log.append({ stream: long, expectedVersion: 0, events: newEvents(5) });
    await log.append({ stream: short, expectedVersion: 0, events: newEvents(1) });
    const tails = await log.readStreams([
      { stream: long, afterVersion: 2 },
      { stream: short, afterVersion: 1 },
      { stream: missing, afterVersion: 0 },
    ]);
    expect([long, short, missing].map((stream) => versions(tails.get(stream)))).toEqual([[3, 4, 5], [], []]);
    expect(versions(await log.readStream({ stream: long, afterVersion: 1 }, 2))).toEqual([2, 3]);
    expect((await log.readLast(long))?.data).toEqual({ n: 4 });
    expect(await log.readLast(missing)).toBeNull();
  });

  it('fills every page of the global order but the last', async () => {
    const { log } = fixture();
    let after = await log.head();
    for (let n = 0; n < 4; n++)
      await log.append({ stream: newStream(), expectedVersion: 0, events: newEvents(2) });
    const sizes = [];
    for (let page = 0; page < 4; page++) {
      const events = await log.readAll(after, 3);
      sizes.push(events.length);
      after = events.at(-1)?.position ?? after;
    }
    expect(sizes).toEqual([3, 3, 2, 0]);
    await expect(log.readAll('nonsense', 1)).rejects.toMatchObject({ code: 'BAD_USER_INPUT' });
  });

  it('truncates old events, never the last, and goes on counting', async () => {
    const { log, scavenge } = fixture();
    const [stream, before] = [newStream(), await log.head()];
    const { position } = await log.append({ stream, expectedVersion: 0, events: newEvents(5) });
    await log.truncate(stream, 3);
    await log.truncate(stream, 2);
    await log.truncate(newStream(), 2);
    expect(versions(await log.readStream({ stream, afterVersion: 0 }, 2))).toEqual([3, 4]);
    await log.truncate(stream, 99);
    expect(await log.readStream({ stream, afterVersion: 0 }, 9)).toMatchObject([{ version: 5, position }]);
    await expect(log.append({ stream, expectedVersion: 0, events: newEvents(1) })).rejects.toThrow(
      VersionConflict,
    );
    await log.append({ stream, expectedVersion: 5, events: newEvents(1) });
    scavenge?.();
    if (scavenge) expect(versions(await log.readAll(before, 9))).toEqual([5, 6]);
  });

  it("wakes a reader for another client's append", async () => {
    const { log, peer = log } = fixture();
    const before = await log.head();
    const seen = Promise.withResolvers();
    const stop = log.onAppend(async () => {
      const [event] = await log.readAll(before, 1);
      if (event) seen.resolve(event.id);
    });
    const events = newEvents(1);
    await peer.append({ stream: newStream(), expectedVersion: 0, events });
    expect(await seen.promise).toBe(events[0].id);
    stop();
  });
}

function racing(fixture: () => LogFixture) {
  it('lets exactly one of 16 writers have a version', async () => {
    const { log, peer = log } = fixture();
    const stream = newStream();
    const results = await Promise.allSettled(
      Array.from({ length: 16 }, (_, n) =>
        (n % 2 ? log : peer).append({ stream, expectedVersion: 0, events: newEvents(2) }),
      ),
    );
    expect(results.filter(({ reason }) => reason instanceof VersionConflict)).toHaveLength(15);
    expect(versions(await log.readStream({ stream, afterVersion: 0 }, 99))).toEqual([1, 2]);
  });

  it('shows a following reader every event once, in order, while 16 writers race', async () => {
    const { log, peer = log } = fixture();
    const start = await log.head();
    const written: string[] = [];
    const write = async (client: EventLog, stream: string) => {
      for (let round = 0, version = 0; round < 12; round++) {
        const events = newEvents(1 + (round % 3));
        ({ version } = await client.append({ stream, expectedVersion: version, events }));
        written.push(...ids(events));
        if (round % 2) await nextTurn();
      }
    };
    let writing = true;
    const writers = Promise.all(Array.from({ length: 16 }, (_, n) => write(n % 2 ? log : peer, newStream())));
    const finished = writers.finally(() => (writing = false));
    const seen: RecordedEvent[] = [];
    for (let done = false; !done; await nextTurn()) {
      const wasWriting = writing;
      const page = await log.readAll(seen.at(-1)?.position ?? start, 50);
      seen.push(...page);
      done = !wasWriting && page.length < 50;
    }
    await finished;
    expect(ids(seen).sort()).toEqual(written.sort());
    const positions = seen.map(({ position }) => position);
    expect(positions).toEqual([...new Set(positions)].sort());
    expect(ids(await peer.readAll(start, 1000))).toEqual(ids(seen));
  });
}

/** What every adapter must do. `open` gives an empty log. */
export function describeLogContract(name: string, open: () => Promise<LogFixture>) {
  describe(`the event log on ${name}`, () => {
    let fixture: LogFixture;
    beforeAll(async () => void (fixture = await open()));
    afterAll(() => fixture.close());

    it('starts empty', async () => {
      expect([await fixture.log.head(), await fixture.log.readAll(null, 10)]).toEqual([null, []]);
    });
    for (const group of [appending, reading, racing]) group(() => fixture);
  });
}
