import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { CandorClient } from '#sdk/client';
import { startAgent, type TestAgent } from '../support/cluster-agent.js';
import { createNamespace, describeWithCluster, type TestNamespace } from '../support/cluster.js';
import { eventually } from '../support/eventually.js';
import { configMap, deployment, image, manifestsOf } from '../support/manifests.js';
import { startServer, type TestServer } from '../support/server.js';

const CLUSTER = 'stepped';

function step(name: string, when: string, script: string, more = {}) {
  const containers = [{ name: 'app', image: image(1), command: ['sh', '-c', script] }];
  const template = { spec: { restartPolicy: 'Never', terminationGracePeriodSeconds: 0, containers } };
  return {
    apiVersion: 'batch/v1',
    kind: 'Job',
    metadata: { name, annotations: { 'candor/step': when } },
    spec: { backoffLimit: 0, template, ...more },
  };
}

describeWithCluster('steps', () => {
  let namespace: TestNamespace;
  let server: TestServer;
  let client: CandorClient;
  let agent: TestAgent;
  let token: string;
  const runAgent = () =>
    startAgent({
      url: server.url,
      token,
      cluster: CLUSTER,
      namespaces: [namespace.name],
      args: ['--apply'],
      env: {
        CANDOR_REPAIR_DELAY: '300ms',
        CANDOR_REPAIR_POLL: '300ms',
        CANDOR_APPLY_LEASE: '15s',
        CANDOR_DIAGNOSTICS_READ_TIMEOUT: '1m',
      },
    });

  beforeAll(async () => {
    const env = {
      CANDOR_DEADLINE_SETTLE: '1s',
      CANDOR_DEADLINE_NO_WORKER: '10m',
      CANDOR_DEADLINE_LOST_LEASES: '20',
    };
    [namespace, server] = await Promise.all([createNamespace('steps'), startServer({ env })]);
    client = new CandorClient({ url: server.url, token: server.adminToken });
    token = await server.createToken({ roles: ['AGENT'], scopes: [CLUSTER] });
    agent = runAgent();
  });
  afterAll(() => Promise.all([agent?.stop(), server?.stop(), namespace?.delete()]));

  const idOf = (name: string) => `${CLUSTER}/${namespace.name}/${name}`;
  const live = async (object: string) =>
    JSON.parse((await namespace.kubectl(['get', object, '-o', 'json', '--ignore-not-found'])) || 'null');
  const soon = <T>(check: () => Promise<T>) => eventually(check, { intervalMs: 400 });
  const imageOf = async (name: string) =>
    (await live(`deployment/${name}`)).spec.template.spec.containers[0].image;
  const deploy = (name: string, ...objects: object[]) =>
    client.recordIntent({ deploymentId: idOf(name), manifests: manifestsOf(...objects) });
  const statusIs = (name: string, expected: object) =>
    soon(async () => expect(await client.deploymentStatus(idOf(name))).toMatchObject(expected));

  /** A step that runs until the test lets it end. */
  const UNTIL_RELEASED = 'touch /tmp/started; until [ -e /tmp/go ]; do sleep 0.2; done';
  const inPodOf = (job: string, script: string) =>
    namespace.kubectl(['exec', `job/${job}`, '--', 'sh', '-c', script]);
  const started = (job: string) => soon(() => inPodOf(job, 'test -e /tmp/started'));
  // The pod can end before the command has been answered.
  const release = (job: string) =>
    soon(
      async () => (
        await inPodOf(job, 'touch /tmp/go').catch(() => null),
        (await live(`job/${job}`)).status.succeeded === 1
      ),
    );

  it('holds the old revision whole when a migration fails, and rolls out the one that mends it', async () => {
    await deploy('web', deployment('web'), configMap('settings', 'one'));
    await statusIs('web', { phase: 'RUNNING' });

    const needingMended = step('migrate', 'before', 'test "$value" = two', { ttlSecondsAfterFinished: 0 });
    Object.assign(needingMended.spec.template.spec.containers[0], {
      envFrom: [{ configMapRef: { name: 'mended' } }],
    });
    const next = [
      deployment('web', { image: image(2) }),
      configMap('settings', 'two'),
      configMap('added'),
      configMap('mended'),
    ];
    await deploy(
      'web',
      ...next,
      step('migrate', 'before', 'echo adding a column; echo relation orders is locked; exit 1'),
    );
    await statusIs('web', {
      phase: 'FAILED',
      reason: 'STEP_FAILED',
      health: 'HEALTHY',
      servingRevision: 1,
      step: { name: 'migrate', when: 'BEFORE' },
      operator: {
        rawText: expect.stringMatching(
          /^Step migrate failed: .*\nadding a column\nrelation orders is locked$/,
        ),
      },
    });
    expect([
      await imageOf('web'),
      (await live('configmap/settings')).data,
      (await live('configmap/added')).data,
    ]).toEqual([image(1), { value: 'one' }, { value: 'one' }]);
    await namespace.kubectl(['delete', 'configmap', 'settings']);
    await soon(async () => expect((await live('configmap/settings')).data).toEqual({ value: 'one' }));

    await deploy(
      'web',
      ...next.slice(0, 2),
      configMap('mended', 'two'),
      needingMended,
      step('smoke', 'after', UNTIL_RELEASED),
    );
    await started('smoke');
    await statusIs('web', {
      phase: 'STARTING',
      reason: 'STEP_PENDING',
      desiredRevision: 3,
      step: { name: 'smoke' },
    });
    expect([await imageOf('web'), await live('configmap/added')]).toEqual([image(2), null]);
    await release('smoke');
    await statusIs('web', { phase: 'RUNNING', desiredRevision: 3, step: null });

    await client.retireDeployment({ deploymentId: idOf('web') });
    await soon(async () =>
      expect(await namespace.kubectl(['get', 'deployments,jobs', '-o', 'name'])).toBe(''),
    );
  });

  it('resumes the same Job after the agent is killed, and lets a superseded one end before the next', async () => {
    await deploy(
      'api',
      deployment('api'),
      step('first', 'before', UNTIL_RELEASED),
      step('second', 'before', UNTIL_RELEASED),
      step('never', 'before', 'true'),
    );
    await started('first');
    const { uid } = (await live('job/first')).metadata;
    await agent.kill('SIGKILL');
    await release('first');
    agent = runAgent();
    await started('second');
    expect([(await live('job/first')).metadata.uid, await live('deployment/api')]).toEqual([uid, null]);

    await deploy('api', deployment('api'), step('later', 'before', 'true'));
    await statusIs('api', {
      desiredRevision: 2,
      step: { name: 'later' },
      operator: { leaseHolder: expect.any(String) },
    });
    await started('second');
    expect(await live('job/later')).toBeNull();
    await soon(
      async () => (
        await inPodOf('second', 'touch /tmp/go').catch(() => null),
        (await live('job/later')) !== null
      ),
    );
    await statusIs('api', { phase: 'RUNNING', desiredRevision: 2 });
    expect((await namespace.kubectl(['get', 'jobs', '-o', 'name'])).trim()).toBe('job.batch/later');
  });

  it('deletes a Job that cannot start, once it is cancelled or given up, and tells of one that was deleted', async () => {
    const stuck = step('stuck', 'before', 'true');
    Object.assign(stuck.spec.template.spec.containers[0], { envFrom: [{ secretRef: { name: 'missing' } }] });
    const failsWith = (rawText: RegExp) =>
      statusIs('shop', { reason: 'STEP_FAILED', operator: { rawText: expect.stringMatching(rawText) } });
    const deployStuck = async () => {
      await deploy('shop', deployment('shop'), stuck);
      await soon(async () => {
        const { uid } = (await live('job/stuck')).metadata;
        expect(await namespace.kubectl(['get', 'pods', '-l', `controller-uid=${uid}`])).toContain(
          'ConfigError',
        );
      });
    };

    await deployStuck();
    await client.cancelDeployment({ deploymentId: idOf('shop') });
    await soon(async () => (await live('job/stuck')) === null);

    await deployStuck();
    await namespace.kubectl(['delete', 'job/stuck']);
    await failsWith(/^Step stuck was deleted before its end was seen/);

    await deployStuck();
    await failsWith(/^Step stuck could not start \(CreateContainerConfigError\): secret "missing" not found/);
    expect([await live('job/stuck'), await live('deployment/shop')]).toEqual([null, null]);
  });
});
