import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { startAgent, type TestAgent } from '../support/cluster-agent.js';
import { describeWithCluster, kubectl } from '../support/cluster.js';
import { NOTES } from '../support/drivers.js';
import { eventually } from '../support/eventually.js';
import { image, manifestsOf } from '../support/manifests.js';
import { scratchFolder } from '../support/scratch.js';
import { startServer, type TestServer } from '../support/server.js';

/** It follows docs/walkthrough.md. Each test goes on from the last. */
describeWithCluster('from a chart to a proven release', () => {
  const scratch = scratchFolder();
  const unique = `notes-${randomBytes(3).toString('hex')}`;
  const [staging, production] = [`${unique}-staging`, `${unique}-production`];
  let server: TestServer;
  let agent: TestAgent;
  let token: string;

  const soon = <T>(check: () => Promise<T>) => eventually(check, { intervalMs: 500 });
  const apply = (...objects: object[]) => kubectl(['apply', '-f', '-'], { input: manifestsOf(...objects) });
  const candor = async (line: string, code = 0) => {
    const result = await server.cli(line.split(' '));
    expect(result).toMatchObject({ code });
    return result.stdout + result.stderr;
  };
  const inApp = (namespace: string, script: string) =>
    soon(() => kubectl(['-n', namespace, 'exec', 'deployment/notes', '--', 'sh', '-c', script]));
  const served = (namespace: string, path = 'notes') => inApp(namespace, `wget -qO- 127.0.0.1:8080/${path}`);
  const resource = (spec: object) => ({
    apiVersion: 'candor.internal/v1alpha1',
    kind: 'CandorDeployment',
    metadata: { name: 'notes', namespace: staging },
    spec: { driver: 'notes', driverVersion: '1.0.0', appVersion: '1', artifact: image(1), ...spec },
  });
  const waitFor = (condition: string) =>
    kubectl([
      '-n',
      staging,
      'wait',
      'candordeployment/notes',
      `--for=condition=${condition}`,
      '--timeout=5m',
    ]);
  const readResource = async () =>
    JSON.parse(await kubectl(['-n', staging, 'get', 'candordeployment/notes', '-o', 'json']));
  const runAgent = () =>
    startAgent({
      url: server.url,
      token,
      cluster: 'main',
      namespaces: [staging, production],
      kubeconfig: scratch('kubeconfig'),
      args: ['--apply', '--controller'],
      env: {
        CANDOR_APPLY_CREATE_NAMESPACES: 'true',
        CANDOR_APPLY_LEASE: '15s',
        CANDOR_REPAIR_POLL: '500ms',
        CANDOR_DIAGNOSTICS_READ_TIMEOUT: '1m',
      },
    });

  /** The cluster has no provisioner. Both claims for backups reach one folder. */
  const volume = (namespace: string, name: string, folder: string) => ({
    apiVersion: 'v1',
    kind: 'PersistentVolume',
    metadata: { name: `${namespace}-${name}`, labels: { test: unique } },
    spec: {
      capacity: { storage: '1Gi' },
      accessModes: ['ReadWriteOnce'],
      claimRef: { namespace, name },
      hostPath: { path: `/var/lib/${unique}/${folder}`, type: 'DirectoryOrCreate' },
    },
  });
  const backupClaim = (namespace: string) => ({
    apiVersion: 'v1',
    kind: 'PersistentVolumeClaim',
    metadata: { name: 'backups', namespace },
    spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } },
  });

  beforeAll(async () => {
    const values = 'apply.createNamespaces=true,controller.enabled=true';
    const env = { ...process.env, CANDOR_TEST_AGENT_NAMESPACE: unique };
    writeFileSync(
      scratch('kubeconfig'),
      execFileSync('test/cluster/agent-kubeconfig', ['--set', values, '--show-only', 'templates/crd.yaml'], {
        env,
        stdio: 'pipe',
      }),
    );
    await kubectl(['create', 'namespace', staging]);
    const volumes = [staging, production].flatMap((namespace) => [
      volume(namespace, 'notes', namespace),
      volume(namespace, 'backups', 'backups'),
    ]);
    await apply(...volumes, backupClaim(staging));
    await soon(() => kubectl(['get', 'candordeployments']));
    server = await startServer({
      env: {
        CANDOR_DEADLINE_SETTLE: '1s',
        CANDOR_DEADLINE_NO_WORKER: '10m',
        CANDOR_DEADLINE_LOST_LEASES: '20',
        CANDOR_STALE_AFTER: '10m',
      },
    });
    ({ token } = JSON.parse(await candor('cluster add main --controller --json')));
    agent = runAgent();
    await candor(`driver add ${NOTES}`);
    await candor(`env add staging --cluster main --namespace ${staging}`);
    await candor(`env add production --cluster main --namespace ${production} --param title=Live`);
  });
  afterAll(async () => {
    await Promise.all([agent?.stop(), server?.stop()]);
    await kubectl(['delete', 'namespace', unique, staging, production, '--wait=false', '--ignore-not-found']);
    await kubectl(['delete', 'persistentvolumes', '-l', `test=${unique}`, '--wait=false']);
  });

  it('says on the resource why a generation is refused, and makes nothing', async () => {
    await apply(resource({ parameters: { storage: { size: 'large' } } }));
    await waitFor('Stalled');
    expect((await readResource()).status.conditions[0]).toMatchObject({
      type: 'Ready',
      status: 'False',
      reason: 'Refused',
      message: expect.stringContaining('parameters.storage.size'),
    });
    expect(await kubectl(['-n', staging, 'get', 'jobs,deployments', '-o', 'name'])).toBe('');
  });

  it('deploys to staging from the resource, and backs its data up', async () => {
    const title = '$(VERSION) "quoted": `id`';
    await apply(resource({ parameters: { title } }));
    await waitFor('Ready');
    expect(await kubectl(['-n', staging, 'get', 'candordeployments'])).toMatch(
      /notes +notes +1 +RUNNING +True +Running/,
    );
    expect((await readResource()).status).toMatchObject({ observedGeneration: 2, revision: 1 });
    expect(await served(staging, 'title')).toBe(`${title}\n`);

    await inApp(staging, String.raw`printf 'buy milk\ncall home\n' >/data/notes`);
    expect(await candor('backup notes --env staging --wait')).toMatch(
      /Backup 1 of revision 1 is at notes-\d+-\w+\.tar\.gz/,
    );
    expect(await kubectl(['-n', staging, 'get', 'jobs', '-o', 'name'])).toContain('job.batch/notes-setup\n');
  });

  it('promotes into a namespace that the applier makes, and fills it from the backup', async () => {
    await candor('promote notes --from staging --to production --wait');
    expect([await served(production, 'title'), await served(production)]).toEqual(['Live\n', '']);
    await apply(backupClaim(production));
    await candor('restore notes --env production --from staging --backup 1');
    expect(await served(production)).toBe('buy milk\ncall home\n');
    await inApp(production, String.raw`printf 'buy milk\ncall home\neggs, flour\n' >/data/notes`);
    await candor('backup notes --env production --wait');
  });

  it('upgrades staging through a step during which the agent is killed', async () => {
    // The step reads this file first, and so waits until the test writes to it.
    await inApp(staging, 'test -p /data/format || { rm /data/format && mkfifo /data/format; }');
    await apply(resource({ appVersion: '2', artifact: image(2) }));
    const uidOfJob = () =>
      kubectl(['-n', staging, 'get', 'job/notes-upgrade', '-o', 'jsonpath={.metadata.uid}']);
    const uid = await soon(uidOfJob);
    await agent.kill('SIGKILL');
    await inApp(
      staging,
      'test -p /data/format || exit 0; exec 3>/data/format && rm /data/format && echo 1 >/data/format && echo 1 >&3',
    );
    agent = runAgent();
    await waitFor('Ready');
    expect([await uidOfJob(), await served(staging)]).toEqual([uid, '1,buy milk\n2,call home\n']);
  });

  it('holds production back while its migration fails, and upgrades it once the data is mended', async () => {
    expect(await candor('promote notes --from staging --to production --wait', 1)).toMatch(
      /STEP_FAILED[^]*3:eggs, flour/,
    );
    expect(await candor('env status production')).toMatch(/notes +production +FAILED +2 +1 +no/);
    expect(await served(production)).toBe('buy milk\ncall home\neggs, flour\n');

    await inApp(production, "sed -i 's/,/ and/' /data/notes");
    await candor(`retry main/${production}/notes --wait`);
    expect(await served(production)).toBe('1,buy milk\n2,call home\n3,eggs and flour\n');
  });

  it('restores production with its data intact, under the version of the backup', async () => {
    await candor('restore notes --env production --backup 1');
    expect(await served(production)).toBe('buy milk\ncall home\neggs, flour\n');
    expect(await kubectl(['-n', production, 'get', 'deployment/notes', '-o', 'jsonpath={..image}'])).toBe(
      image(1),
    );
  });

  it('says Unknown while the server is away, and retires the deployment before the resource goes', async () => {
    await server.kill();
    await waitFor('Ready=Unknown');
    await kubectl(['-n', staging, 'delete', 'candordeployment/notes', '--wait=false']);
    await soon(async () => (await readResource()).status.observedGeneration === 4);
    await server.restart();
    await kubectl(['-n', staging, 'wait', 'candordeployment/notes', '--for=delete', '--timeout=5m']);
    expect(await kubectl(['-n', staging, 'get', 'deployments,persistentvolumeclaims', '-o', 'name'])).toBe(
      'persistentvolumeclaim/backups\npersistentvolumeclaim/notes\n',
    );
  });
});
