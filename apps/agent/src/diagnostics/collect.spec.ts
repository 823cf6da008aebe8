import { Readable } from 'node:stream';
import { describe, expect, it } from '@jest/globals';
import { collectBundle } from './collect.js';
import { readEnd } from './live-source.js';
import { readCollectorSettings } from './settings.js';
import { recordedSource } from './source.js';

const SETTINGS = readCollectorSettings({});
const crashed = (name: string) => ({
  name,
  ready: false,
  restartCount: 3,
  state: { waiting: { reason: 'CrashLoopBackOff' } },
  lastState: { terminated: { reason: 'Error', exitCode: 1, message: 'no postgres://app:hunter2@db/app' } },
});
const pod = (name: string, containers = ['app']) => ({
  kind: 'Pod',
  metadata: { name, namespace: 'shop' },
  status: { phase: 'Running', containerStatuses: containers.map(crashed) },
});
const event = (object: string, more = {}) => {
  const [kind, name] = object.split('/');
  return {
    kind: 'Event',
    metadata: { namespace: 'shop' },
    involvedObject: { kind, name },
    type: 'Warning',
    ...more,
  };
};

function collect(objects: object[], { pods = ['a'], maxBytes = 2 ** 18, ...overrides } = {}) {
  const subject = { pods, podsOmitted: 0, resources: ['Deployment/web'], maxBytes };
  return collectBundle(subject, { ...recordedSource(objects, 'shop'), ...overrides }, SETTINGS);
}

describe('collectBundle', () => {
  it('describes a crash, and says that a recording has no logs', async () => {
    expect((await collect([pod('a')])).pods[0].containers).toEqual([
      {
        name: 'app',
        init: false,
        ready: false,
        restarts: 3,
        state: 'waiting',
        reason: 'CrashLoopBackOff after Error',
        exitCode: 1,
        message: 'no postgres://app:[redacted]@db/app',
        log: [],
        previousLog: [],
        logError: 'a recording has no logs',
      },
    ]);
  });

  it('redacts credentials that span lines, hide behind escapes, or sit where a line is cut', async () => {
    const text = [
      '-----BEGIN PRIVATE KEY-----\nhunter2\n-----END PRIVATE KEY-----',
      'pass\x1b[0mword=hunter2\r',
      `${'x'.repeat(1975)} postgres://app:hunter2hunter2@db/app`,
    ].join('\n');
    const bundle = await collect([pod('a'), event('Pod/a', { message: 'token=hunter2' })], {
      log: async () => text,
    });
    expect(JSON.stringify(bundle)).not.toContain('hunter');
    expect(bundle.pods[0].containers[0].log.slice(0, 2)).toEqual(['[redacted]', 'password=[redacted]']);
  });

  it('goes on past an unreadable container, a pod that is gone, and forbidden events', async () => {
    const bundle = await collect([pod('a', ['bad', 'good'])], {
      pods: ['gone', 'a'],
      log: async ({ container, previous }) => {
        if (container === 'bad') throw new Error('refused');
        return previous ? 'before\n' : 'now\n';
      },
      events: () => {
        throw new Error('forbidden');
      },
    });
    expect(bundle.pods[0].containers).toMatchObject([
      { log: [], logError: 'refused' },
      { log: ['now'], previousLog: ['before'], logError: null },
    ]);
    expect(bundle.notes.sort()).toEqual([
      'Events could not be read: forbidden',
      'Pod/gone could not be read: it is gone',
    ]);
  });

  it('fails when nothing can be read', async () => {
    const away = () => {
      throw new Error('no answer');
    };
    await expect(collect([], { pod: away, events: away })).rejects.toThrow(/no answer/);
  });

  it("keeps the deployment's own events, oldest first", async () => {
    const { events } = await collect([
      event('ReplicaSet/web-5d8f', { lastTimestamp: '2026-03-01T10:02:00Z', count: 4 }),
      event('Pod/a', { lastTimestamp: null, count: null, eventTime: '2026-03-01T10:01:00.5Z' }),
      event('ReplicaSet/web-admin-5d8f'),
      event('Pod/other'),
    ]);
    expect(events).toMatchObject([
      { object: 'Pod/a', count: 1, at: Date.parse('2026-03-01T10:01:00.5Z') },
      { object: 'ReplicaSet/web-5d8f', count: 4 },
    ]);
  });

  it.each([4096, 20_000, 100_000])(
    "fits %d bytes, and keeps the end of the worst pod's log",
    async (maxBytes) => {
      const pods = ['a', 'b', 'c', 'd', 'e', 'f'];
      const events = Array.from({ length: 60 }, () => event('Pod/a', { message: 'é'.repeat(200) }));
      const log = async () => `${`${'ü'.repeat(300)}\n`.repeat(49)}fatal\n`;
      const bundle = await collect([...pods.map((name) => pod(name)), ...events], { pods, maxBytes, log });
      expect(Buffer.byteLength(JSON.stringify(bundle))).toBeLessThanOrEqual(maxBytes);
      expect(bundle.truncated).toBe(true);
      expect(bundle.pods.length + bundle.podsOmitted).toBe(6);
      expect(bundle.pods[0].containers[0].previousLog.at(-1)).toBe('fatal');
    },
  );
});

describe('readEnd', () => {
  it('keeps the end of a huge log, without the line that it cut', async () => {
    const chunks = ['password=', 'x'.repeat(2 ** 20), '\nfatal\n'].map((text) => Buffer.from(text));
    expect(await readEnd(Readable.from(chunks))).toBe('[earlier output left out]\nfatal\n');
  });
});
