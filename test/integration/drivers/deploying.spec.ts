import { expect, it } from '@jest/globals';
import { caughtUp } from '../../support/caught-up.js';
import { describeWithHelm, editedDriver, NOTES, PlayedApplier, useDrivers } from '../../support/drivers.js';
import { eventually } from '../../support/eventually.js';
import { reaches } from '../../support/lifecycle.js';
import { TestReporter } from '../../support/reporter.js';
import { scratchFolder } from '../../support/scratch.js';

describeWithHelm('deploying with a driver', () => {
  const stage = useDrivers();
  const scratch = scratchFolder();
  const { deploy, latest } = stage;
  const cli = (line: string) => stage.server.cli(line.split(' '));
  const promote = (app: string, more = {}) =>
    stage.admin.promote({ app, from: 'staging', to: 'production', ...more });

  it('stores a version once, and never with other content', async () => {
    expect((await cli(`driver add ${NOTES}`)).code).toBe(0);
    const other = editedDriver(scratch('other'), { 'chart/scripts/setup.sh': 'true' });
    expect((await cli(`driver add ${other}`)).stderr).toContain(
      'notes@1.0.0 is there already, with other content',
    );
    expect(JSON.parse((await cli('driver list notes --json')).stdout)).toHaveLength(1);
    const input = { files: [{ path: 'chart/../../escape', base64: '' }] };
    await expect(
      stage.server.graphql('mutation ($input: DriverInput!) { addDriver(input: $input) { name } }', {
        input,
      }),
    ).rejects.toMatchObject({ reason: 'INVALID_DRIVER' });
  });

  it('freezes merged values, sets up once, and upgrades only when a version changes', async () => {
    const id = 'prod/staging/wiki';
    expect(
      (
        await cli(
          'deploy wiki --env staging --driver notes --app-version 1 --image wiki:1 --param storage.class=fast',
        )
      ).code,
    ).toBe(0);
    expect(await stage.applier.carryOut(id)).toEqual(['wiki-setup']);
    expect((await latest(id)).driver).toMatchObject({
      environment: 'staging',
      artifact: 'wiki:1',
      parameters: { storage: { class: 'fast' } },
      values: { title: 'Staging', storage: { class: 'fast', size: '1Gi' }, backupClaim: 'backups' },
    });

    expect(await deploy(id, { parameters: { title: 'Wiki' } })).toEqual([]);
    expect((await latest(id)).driver).toMatchObject({
      artifact: 'wiki:1',
      parameters: { title: 'Wiki', storage: { class: 'fast' } },
    });
    expect(await deploy(id, { appVersion: '2' }, { failing: 'wiki-upgrade' })).toEqual(['wiki-upgrade']);
    expect(await deploy(id, { appVersion: '2', parameters: { storage: null } })).toEqual(['wiki-upgrade']);
    expect((await latest(id)).driver).toMatchObject({ artifact: null, parameters: { title: 'Wiki' } });

    const stored = await stage.server.graphql(
      `{ manifests(deploymentId: "${id}", revision: 1) { manifests } }`,
    );
    expect((await cli(`driver render --deployment ${id} --revision 1`)).stdout).toBe(
      stored.manifests.manifests,
    );
  });

  it.each([
    [{ parameters: { storage: { size: 'big' } } }, 'parameters.storage.size', 'INVALID_PARAMETER'],
    [{ parameters: { title: 'token=abc123' } }, 'parameters.title', 'HOLDS_SECRET'],
    [{ appVersion: '3' }, 'appVersion', 'UNSUPPORTED_VERSION'],
    [{ driverVersion: '9' }, 'driver', undefined],
  ])('refuses bad input, and records nothing (%#)', async (input, field, reason) => {
    await expect(deploy('prod/staging/refused', input)).rejects.toMatchObject({ field, reason });
    await caughtUp(stage.server);
    expect(await latest('prod/staging/refused')).toBeUndefined();
  });

  it('records a repeat once, and refuses an intent that would drop the driver unawares', async () => {
    const input = {
      deploymentId: 'prod/staging/once',
      driver: 'notes',
      appVersion: '1',
      idempotencyKey: 'k',
    };
    const receipts = await Promise.all([1, 2, 3].map(() => stage.admin.deployWithDriver(input)));
    expect(receipts.map(({ revision }) => revision)).toEqual([1, 1, 1]);
    await expect(stage.admin.deployWithDriver({ ...input, appVersion: '2' })).rejects.toMatchObject({
      field: 'idempotencyKey',
    });
    expect((await cli('deploy prod/staging/once --image a:1')).stderr).toContain('is deployed by a driver');
  });

  it("promotes a build's artifact and the driver's version, with the target's parameters", async () => {
    const [staging, production] = ['prod/staging/blog', 'prod/production/blog'];
    await stage.admin.deployWithDriver({
      deploymentId: staging,
      driver: 'notes',
      appVersion: '1',
      build: true,
      source: 'abc',
      parameters: { title: 'Trial' },
    });
    const lease = await stage.admin.claimWork({
      kind: 'BUILD',
      deploymentId: staging,
      worker: 'ci',
      leaseSeconds: 600,
    });
    await stage.admin.reportProgress({
      leaseToken: lease.token,
      outcome: 'SUCCEEDED',
      artifact: 'blog@sha256:1',
    });
    await expect(promote('blog')).rejects.toMatchObject({ reason: 'NOT_PROVEN' });
    await stage.applier.carryOut(staging);
    const newer = editedDriver(scratch('newer'), { 'driver.yaml': (text) => text.replace('1.0.0', '1.10') });
    expect((await cli(`driver add ${newer}`)).stdout).toContain('notes@1.10 ');

    await expect(promote('blog', { soakSeconds: 3600 })).rejects.toMatchObject({ reason: 'NOT_SOAKED' });
    expect((await cli('promote blog --from staging --to production')).code).toBe(0);
    expect(await stage.applier.carryOut(production)).toEqual(['blog-setup']);
    expect(await latest(production)).toMatchObject({
      source: 'abc',
      work: ['APPLY'],
      driver: {
        driverVersion: '1.0.0',
        artifact: 'blog@sha256:1',
        promotedFrom: { environment: 'staging', revision: 1 },
        values: { title: 'Notes', storage: { size: '9Gi' } },
      },
    });
    expect((await cli('env status production')).stdout).toMatch(
      /\nblog +production +RUNNING +1 +1 +yes +notes@1.0.0/,
    );
  });

  it('promotes after a restart, but neither a change made by hand nor a version that failed', async () => {
    const id = 'prod/staging/forum';
    await deploy(id);
    const edit = async (version: number, revision: number, manager: string) => {
      const workload = {
        images: ['forum:1'],
        fieldHashes: { 'containers.app.image': 'image-1' },
        declaredRevision: 1,
        manager,
      };
      await stage.applier.observe(id, { version, workload });
      await reaches(stage.admin, id, { phase: 'RUNNING', desiredRevision: revision });
    };
    await edit(11, 2, 'kubectl-rollout');
    expect(await promote('forum')).toMatchObject({ revision: 1 });
    await edit(12, 3, 'kubectl-set');
    await expect(promote('forum')).rejects.toMatchObject({ reason: 'NOT_PROVEN' });
    await edit(13, 4, 'kubectl-rollout');
    await expect(promote('forum')).rejects.toMatchObject({ reason: 'NOT_PROVEN' });
    await deploy(id, { appVersion: '2' }, { failing: 'forum-upgrade' });
    await edit(14, 6, 'kubectl-rollout');
    await expect(promote('forum')).rejects.toMatchObject({ reason: 'NOT_PROVEN' });
  });

  it('upgrades by the version that the data is of', async () => {
    const id = 'prod/staging/data';
    const previous = async () =>
      (await Array.fromAsync(stage.admin.events({ deploymentId: id, type: ['IntentRecorded'] }))).at(-1).data
        .driver.previousAppVersion;
    await deploy(id);
    expect(await deploy(id, { appVersion: '2' }, { crashing: true })).toEqual(['data-upgrade']);
    expect(await deploy(id, { appVersion: '2', parameters: { title: 'Mended' } })).toEqual([]);
    await stage.admin.rollBackDeployment({ deploymentId: id, toRevision: 1 });
    await stage.applier.carryOut(id);
    await stage.admin.backUp({ deploymentId: id });
    await stage.applier.finishBackup(id, 'one');
    expect(await stage.admin.backup(id, 1)).toMatchObject({ revision: 4, appVersion: '2' });
    expect(await deploy(id)).toEqual(['data-upgrade']);
    await caughtUp(stage.server);
    expect(await previous()).toBe('2');

    await stage.admin.deployWithDriver({ deploymentId: id, appVersion: '2' });
    await stage.admin.claimWork({ kind: 'STEP', deploymentId: id, worker: 'applier', leaseSeconds: 600 });
    await stage.admin.cancelDeployment({ deploymentId: id });
    await expect(stage.admin.backUp({ deploymentId: id })).rejects.toMatchObject({ reason: 'DATA_UNKNOWN' });
    expect(await deploy(id, { appVersion: undefined })).toEqual(['data-upgrade']);
    expect((await latest(id)).driver.appVersion).toBe('1');
  });

  it('promotes over no other app, and sets one up for a new driver', async () => {
    const other = editedDriver(scratch('renamed'), {
      'driver.yaml': (text) => text.replace('notes', 'other'),
    });
    await cli(`driver add ${other}`);
    await deploy('prod/staging/twin');
    await deploy('prod/production/twin', { driver: 'other' });
    await expect(promote('twin')).rejects.toMatchObject({ reason: 'OTHER_DRIVER' });
    expect(await deploy('prod/production/twin')).toEqual(['twin-setup']);
  });

  it('rolls a failed release back once, and says so', async () => {
    const id = 'prod/production/shop';
    await deploy(id);
    await deploy(id, { parameters: { title: 'Bad' } }, { crashing: true });
    await reaches(stage.admin, id, {
      desiredRevision: 3,
      message: expect.stringContaining('so Candor rolled back'),
    });
    expect(await latest(id)).toMatchObject({
      rollbackOf: 1,
      automaticRollback: true,
      driver: { parameters: {} },
    });
    await stage.applier.carryOut(id, { crashing: true });
    await expectToStay(id, 3);
  });

  it('never rolls back past a step that has completed, or without the policy', async () => {
    const [migrated, plain] = ['prod/production/crm', 'prod/staging/crm'];
    for (const id of [migrated, plain]) await deploy(id);
    await deploy(migrated, { appVersion: '2' }, { crashing: true });
    await expectToStay(migrated, 2);
    await deploy(plain, { parameters: { title: 'Bad' } }, { crashing: true });
    await expectToStay(plain, 2);
    const unseen = 'prod/production/erp';
    await deploy(unseen);
    await deploy(unseen, { appVersion: '2' }, { failing: 'erp-upgrade', owner: 'PLATFORM' });
    await expectToStay(unseen, 2);
  });

  /** Once the sweeper has rolled another deployment back, it has passed this one too. */
  async function expectToStay(id: string, desiredRevision: number) {
    const witness = `prod/production/witness-${Date.now()}`;
    await deploy(witness);
    await deploy(witness, { parameters: { title: 'Bad' } }, { crashing: true });
    await reaches(stage.admin, witness, { desiredRevision: 3 });
    expect(await stage.admin.deploymentStatus(id)).toMatchObject({ phase: 'FAILED', desiredRevision });
  }

  it('shows what an edit of an environment would redeploy, and then does it', async () => {
    await cli('env add qa --cluster prod');
    await deploy('prod/qa/follows');
    await deploy('prod/qa/overrides', { parameters: { title: 'Mine' } });
    expect(await cli('env edit qa --param title=QA')).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/PROBLEM\nprod\/qa\/follows +1 +title +-\n$/),
      stderr: expect.stringContaining('Nothing was changed'),
    });
    expect((await cli('env edit qa --param title=QA --param storage.size=big --yes')).stderr).toMatch(
      /Nothing was changed, as prod\/qa\/follows .* parameters.storage.size/,
    );
    expect((await cli('env list')).stdout).toMatch(/\nqa +prod +qa +stay +\{\}/);

    expect((await cli('env edit qa --param title=QA --yes')).stdout).toMatch(
      /follows +1 +title +revision 2\nSaved title in qa/,
    );
    expect(await stage.applier.carryOut('prod/qa/follows')).toEqual([]);
    expect([
      (await latest('prod/qa/follows')).driver.values,
      (await latest('prod/qa/overrides')).number,
    ]).toMatchObject([{ title: 'QA' }, 1]);
    expect((await cli('env remove qa')).stderr).toContain('prod/qa/follows is deployed in it');
  });

  it('loses neither of two edits that cross', async () => {
    const edit = (parameters: object) =>
      stage.server.graphql(
        'mutation ($input: EnvironmentEditInput!) { editEnvironment(input: $input) { changes } }',
        { input: { environment: 'qa', parameters } },
      );
    await Promise.all(
      [{ title: 'One' }, { backupClaim: 'two' }].map((parameters) => eventually(() => edit(parameters))),
    );
    expect((await cli('env list')).stdout).toMatch(/qa .*(One.*two|two.*One)/);
    await caughtUp(stage.server);
    expect((await latest('prod/qa/follows')).driver.values).toMatchObject({
      title: 'One',
      backupClaim: 'two',
    });
  });

  it('lets tenants each have a staging, and erases one with its tenant', async () => {
    const token = await stage.server.createToken({ roles: ['OPERATOR'], scopes: ['prod/acme-*'] });
    const tenant = (line: string) => stage.server.cli(line.split(' '), { token });
    expect((await tenant('env add staging --cluster prod --namespace acme-staging')).code).toBe(0);
    expect((await tenant('env edit staging --param title=Acme')).code).toBe(0);
    expect(JSON.parse((await tenant('env list --json')).stdout)).toMatchObject([{ id: 'prod/acme-staging' }]);
    await expect(promote('blog')).rejects.toThrow('Give one of prod/acme-staging, prod/staging');

    await caughtUp(stage.server);
    expect((await cli('erase prod/acme-* --yes')).stdout).toMatch(/environment +staging/);
    await caughtUp(stage.server);
    const events = await Array.fromAsync(
      stage.admin.events({ type: ['EnvironmentCreated', 'EnvironmentEdited'] }),
    );
    expect(JSON.stringify([events, (await cli('env list')).stdout])).not.toContain('acme');
  });

  it('promotes nothing that is UNKNOWN, and counts no soak across that', async () => {
    const lab = await TestReporter.register(stage.server, 'lab');
    await lab.snapshot([]);
    await cli('env add lab --cluster lab');
    await stage.admin.deployWithDriver({ deploymentId: 'lab/lab/chat', driver: 'notes', appVersion: '1' });
    await new PlayedApplier(stage.server, lab).carryOut('lab/lab/chat');
    await stage.server.restart({ CANDOR_STALE_AFTER: '3s' });
    await reaches(stage.admin, 'lab/lab/chat', { phase: 'UNKNOWN', reason: 'AGENT_SILENT' });
    await expect(promote('chat', { from: 'lab' })).rejects.toThrow('is UNKNOWN');

    await lab.confirm();
    await caughtUp(stage.server);
    await stage.server.restart({ CANDOR_STALE_AFTER: '1h' });
    await reaches(stage.admin, 'lab/lab/chat', { phase: 'RUNNING' });
    const [proven] = (await Array.fromAsync(stage.admin.statusHistory('lab/lab/chat'))).filter(
      ({ phase }) => phase === 'RUNNING',
    );
    const soakSeconds = Math.floor((Date.now() - Date.parse(proven.at)) / 1000);
    await expect(promote('chat', { from: 'lab', soakSeconds })).rejects.toThrow(
      'was UNKNOWN for part of the last',
    );
  });
});
