import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { ApplyRefusal, Fenced } from '#agent/applier/errors';
import { HeldInventory } from '#agent/applier/held-inventory';
import { ObjectApi } from '#agent/applier/object-api';
import { reconcile } from '#agent/applier/reconcile';
import { rollOut } from '#agent/applier/roll-out';
import { KubernetesApi } from '#kubernetes/client/api';
import { ClusterConnection } from '#kubernetes/client/connection';
import { Discovery } from '#kubernetes/client/discovery';
import {
  agentKubeconfig,
  createNamespace,
  describeWithCluster,
  type TestNamespace,
} from '../support/cluster.js';
import { configMap, deployment, job, manifestsOf } from '../support/manifests.js';

type Hook = (path: string) => unknown;

const SERVER_AWAY = {
  target: async () => 'AWAY',
  content: async () => null,
  reportRepair: async () => 'AWAY',
};

/** Runs the applier's steps in this process, so that another applier can be let in just before any one write. */
describeWithCluster('appliers that race, stall and crash', () => {
  let namespace: TestNamespace;
  let connection: ClusterConnection;

  beforeAll(async () => {
    namespace = await createNamespace('races');
    connection = new ClusterConnection({ from: 'kubeconfig', files: [agentKubeconfig] }, {});
  });

  afterAll(async () => {
    connection.close();
    await namespace.delete();
  });

  function connect(beforeWrite: Hook = () => undefined) {
    const kubernetes = new (class extends KubernetesApi {
      override async json(path, options = {}) {
        if (options.method && !options.query?.dryRun) await beforeWrite(path);
        return super.json(path, options);
      }
    })(connection);
    return new ObjectApi({
      kubernetes,
      discovery: new Discovery(kubernetes),
      signal: new AbortController().signal,
    });
  }

  const hold = (api: ObjectApi, name: string) =>
    HeldInventory.read(api, { cluster: 'races', namespace: namespace.name, name }, null);

  async function apply(
    name: string,
    revision: number,
    objects: object[],
    { beforeWrite = undefined as Hook, confirm = async () => {} } = {},
  ) {
    const api = connect(beforeWrite);
    const content = {
      revision,
      manifests: manifestsOf(...objects),
      artifact: null,
      images: [],
      source: null,
    };
    await rollOut(api, await hold(api, name), content, confirm);
  }

  async function repair(name: string, beforeWrite?: Hook, server = SERVER_AWAY) {
    const api = connect(beforeWrite);
    return reconcile(api, await hold(api, name), server);
  }

  const read = (name: string, kind = 'ConfigMap', apiVersion = 'v1') =>
    connect().get(namespace.name, { apiVersion, kind, name });
  const valueOf = async (name: string) => (await read(name))?.data.value ?? null;

  /** Runs `interruption` once, just before the first write to a path that holds `part`. */
  function before(part: string, interruption: () => unknown): Hook {
    let done = false;
    return (path) => {
      if (done || !path.includes(part)) return undefined;
      done = true;
      return interruption();
    };
  }

  it.each([
    ['its inventory', 'a', '/candor-a-', true],
    ['an object that exists', 'b', '/b-map', true],
    ['an object that it found absent', 'c', '/c-map', false],
  ])(
    'a stale applier that stalls just before writing %s overwrites nothing',
    async (_, name, part, exists) => {
      const version = (value: string) => [configMap(`${name}-map`, value)];
      if (exists) await apply(name, 1, version('first'));
      const beforeWrite = before(part, () => apply(name, 3, version('newer')));
      await expect(apply(name, 2, version('stale'), { beforeWrite })).rejects.toThrow(Fenced);
      expect(await valueOf(`${name}-map`)).toBe('newer');
      expect((await hold(connect(), name)).value).toMatchObject({ revision: 3, state: 'APPLIED' });
    },
  );

  it('a stale applier that starts late is stopped by its lease, before any write', async () => {
    await apply('late', 3, [configMap('late', 'newer')]);
    const confirm = () => Promise.reject(new Error('superseded'));
    await expect(apply('late', 2, [configMap('late', 'stale')], { confirm })).rejects.toThrow('superseded');
    expect(await valueOf('late')).toBe('newer');
  });

  it('a stale prune does not delete what a newer revision brought back', async () => {
    await apply('d', 1, [configMap('d-main'), configMap('d-back')]);
    const beforeWrite = before('/d-back', () =>
      apply('d', 3, [configMap('d-main'), configMap('d-back', 'again')]),
    );
    await expect(apply('d', 2, [configMap('d-main')], { beforeWrite })).rejects.toThrow(Fenced);
    expect(await valueOf('d-back')).toBe('again');
  });

  it('what a stale applier creates after a newer prune is pruned again', async () => {
    const beforeWrite = before('/e-old', () => apply('e', 2, [configMap('e-new')]));
    await expect(apply('e', 1, [configMap('e-old')], { beforeWrite })).rejects.toThrow(Fenced);
    expect(await valueOf('e-old')).toBe('one');
    await repair('e');
    expect([await valueOf('e-old'), await valueOf('e-new')]).toEqual([null, 'one']);
  });

  it('a stale repair does not undo a newer revision', async () => {
    await apply('f', 1, [configMap('f-map', 'first')]);
    await namespace.kubectl(['patch', 'configmap', 'f-map', '-p', '{"data":{"value":"by hand"}}']);
    await expect(
      repair(
        'f',
        before('/f-map', () => apply('f', 2, [configMap('f-map', 'newer')])),
      ),
    ).rejects.toThrow(Fenced);
    expect(await valueOf('f-map')).toBe('newer');
  });

  it('a crash midway is finished from the inventory alone', async () => {
    await apply('g', 1, [configMap('g-one'), configMap('g-old')]);
    const beforeWrite = before('/g-two', () => Promise.reject(new Error('crash')));
    await expect(
      apply('g', 2, [configMap('g-one', 'new'), configMap('g-two', 'new')], { beforeWrite }),
    ).rejects.toThrow('crash');
    const values = () => Promise.all(['g-one', 'g-two', 'g-old'].map(valueOf));
    expect(await values()).toEqual(['new', null, 'one']);
    await repair('g');
    expect(await values()).toEqual(['new', 'new', null]);
  });

  it.each([
    ['an unknown field', { ...configMap('bad'), dta: {} }, 'USER', /ConfigMap\/bad: .*dta/],
    ['an invalid value', deployment('bad', { replicas: -1 }), 'USER', /Deployment\/bad: .*replicas/],
    [
      'a cluster-wide kind',
      { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'x' } },
      'USER',
      /cluster-wide/,
    ],
    [
      'an unknown kind',
      { apiVersion: 'example.com/v1', kind: 'Thing', metadata: { name: 'x' } },
      'USER',
      /does not serve/,
    ],
  ])('a revision with %s changes nothing', async (_, bad, owner, message) => {
    await apply('h', 1, [configMap('h-map')]);
    const failure = await apply('h', 2, [configMap('h-map', 'new'), bad]).catch((error) => error);
    expect(failure).toBeInstanceOf(ApplyRefusal);
    expect(failure).toMatchObject({ owner, message: expect.stringMatching(message) });
    expect(await valueOf('h-map')).toBe('one');
    expect((await hold(connect(), 'h')).value).toMatchObject({ revision: 1, state: 'APPLIED' });
  });

  it("takes another's object only when it is offered", async () => {
    await namespace.apply(manifestsOf(configMap('theirs', 'theirs')));
    await expect(apply('i', 1, [configMap('theirs', 'ours')])).rejects.toThrow(/candor\/adopt=i\.$/);
    expect(await valueOf('theirs')).toBe('theirs');
    await namespace.kubectl(['annotate', 'configmap', 'theirs', 'candor/adopt=i']);
    await apply('i', 2, [configMap('theirs', 'ours')]);
    await expect(apply('j', 1, [configMap('theirs', 'stolen')])).rejects.toThrow(/does not belong/);
    expect(await valueOf('theirs')).toBe('ours');
  });

  it('prunes neither what is marked to stay nor what someone else has made under the same name', async () => {
    await apply('k', 1, [configMap('k-kept', 'one', { 'candor/prune': 'false' }), configMap('k-remade')]);
    await namespace.kubectl(['delete', 'configmap', 'k-remade']);
    await namespace.apply(manifestsOf(configMap('k-remade', 'theirs')));
    await apply('k', 2, [configMap('k-new')]);
    expect([await valueOf('k-kept'), await valueOf('k-remade')]).toEqual(['one', 'theirs']);
  });

  it('runs a Job once for each revision, and never as a repair', async () => {
    const uid = async () => (await read('migrate', 'Job', 'batch/v1'))?.metadata.uid ?? null;
    await apply('m', 1, [job('migrate', 'one')]);
    const first = await uid();
    await apply('m', 1, [job('migrate', 'one')]);
    expect(await uid()).toBe(first);
    await apply('m', 2, [job('migrate', 'two')]);
    expect([first, null]).not.toContain(await uid());
    await namespace.kubectl(['delete', 'job', 'migrate']);
    await repair('m');
    expect(await uid()).toBeNull();
  });

  it('repairs what it can, and records no repair that the cluster refuses', async () => {
    await apply('l', 1, [configMap('l-frozen'), configMap('l-lost')]);
    await namespace.kubectl([
      'patch',
      'configmap',
      'l-frozen',
      '-p',
      '{"immutable":true,"data":{"value":"by hand"}}',
    ]);
    await namespace.kubectl(['delete', 'configmap', 'l-lost']);
    expect(await repair('l')).toMatchObject({
      repair: { objects: [{ object: 'ConfigMap/l-lost', change: 'DELETED' }] },
      refusals: [expect.stringMatching(/ConfigMap\/l-frozen: .*immutable/)],
    });
    expect(await valueOf('l-lost')).toBe('one');
  });

  it('does not take defaults, or quantities written another way, for drift', async () => {
    await apply('n', 1, [
      deployment('n', { replicas: 0, resources: { limits: { cpu: 0.5, memory: '1024Mi' } } }),
    ]);
    const writes: string[] = [];
    expect(await repair('n', (path) => writes.push(path))).toEqual({ repair: null, refusals: [] });
    expect(writes).toEqual([]);
  });

  it('writes a lost inventory again from the server, and repairs from it', async () => {
    await apply('o', 4, [configMap('o-map')]);
    await (await hold(connect(), 'o')).remove();
    await namespace.kubectl(['delete', 'configmap', 'o-map']);
    await repair('o', undefined, {
      ...SERVER_AWAY,
      target: async () => ({ revision: 4, repairSuspended: false, retired: false }),
      content: async () => ({
        revision: 4,
        manifests: manifestsOf(configMap('o-map')),
        artifact: null,
        images: [],
        source: null,
      }),
    });
    expect(await valueOf('o-map')).toBe('one');
  });
});
