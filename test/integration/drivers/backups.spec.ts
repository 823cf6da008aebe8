import { expect, it } from '@jest/globals';
import { describeWithHelm, useDrivers } from '../../support/drivers.js';
import { eventually } from '../../support/eventually.js';
import { hasPostgres } from '../../support/postgres.js';
import { runCandor } from '../../support/server.js';
import { nextInstant, trimBefore } from '../../support/trim.js';

describeWithHelm('backups', () => {
  const stage = useDrivers();
  const { deploy, latest } = stage;
  const cli = (line: string) => stage.server.cli(line.split(' '));
  const backups = (id: string) => Array.fromAsync(stage.admin.backups(id));
  async function backUp(deploymentId: string, location?: string, keepSeconds?: number) {
    const { taskId } = await stage.admin.backUp({ deploymentId, keepSeconds });
    await stage.applier.finishBackup(deploymentId, location);
    return taskId;
  }

  it('records the location, the revision that is applied and an expiry', async () => {
    const id = 'prod/staging/wiki';
    await deploy(id, { artifact: 'wiki:1' });
    await deploy(id, { appVersion: '2' }, { failing: 'wiki-upgrade' });
    const [waited, lease] = await Promise.all([
      cli('backup wiki --env staging --keep 7d --wait'),
      stage.applier.finishBackup(id, 's3://b/1'),
    ]);
    expect(waited).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('Backup 1 of revision 1 is at s3://b/1.'),
    });
    expect(lease.parameters).toEqual({
      job: expect.stringMatching(/name: wiki-backup[^]*value: "wiki-\d{14}-\w{8}"/),
    });
    const [backup] = await backups(id);
    expect(backup).toMatchObject({ appVersion: '1', artifact: 'wiki:1', restorable: true });
    expect(Math.round((Date.parse(backup.expiresAt) - Date.parse(backup.requestedAt)) / 86_400_000)).toBe(7);
    expect(await stage.admin.deploymentStatus(id)).toMatchObject({
      reason: 'STEP_FAILED',
      desiredRevision: 2,
    });
  });

  it('restores nothing that reported no location, holds a credential, has expired or is not there', async () => {
    const deploymentId = 'prod/staging/blog';
    await deploy(deploymentId);
    await backUp(deploymentId);
    await backUp(deploymentId, 'https://b.example/1?sig=abcdef');
    await backUp(deploymentId, 'brief', 1);
    await eventually(async () => !(await backups(deploymentId))[0].restorable);
    expect((await backups(deploymentId)).map(({ state, detail }) => [state, detail])).toEqual([
      ['SUCCEEDED', null],
      ['FAILED', expect.stringContaining('holds a credential')],
      ['FAILED', expect.stringContaining('reported no location')],
    ]);
    const refusals = await Promise.all(
      [1, 3, 4].map((backup) =>
        stage.admin
          .restore({ deploymentId, backup })
          .catch(({ field, code, reason }) => [field, reason ?? code]),
      ),
    );
    expect(refusals).toEqual([
      ['backup', 'BACKUP_NOT_MADE'],
      ['backup', 'BACKUP_EXPIRED'],
      ['backup', 'NOT_FOUND'],
    ]);
    expect((await latest(deploymentId)).number).toBe(1);
  });

  it('runs one operation at a time, and no release beside it', async () => {
    const deploymentId = 'prod/staging/shop';
    const { admin } = stage;
    await deploy(deploymentId);
    await deploy(deploymentId);
    await backUp(deploymentId, 'one');
    const attempts = () => [
      admin.backUp({ deploymentId }),
      admin.restore({ deploymentId, backup: 1 }),
      admin.deployWithDriver({ deploymentId }),
      admin.rollBackDeployment({ deploymentId }),
    ];
    const reasons = () => Promise.all(attempts().map((attempt) => attempt.catch(({ reason }) => reason)));
    await admin.backUp({ deploymentId });
    expect(await reasons()).toEqual(Array(4).fill('OPERATION_UNDER_WAY'));
    expect(await admin.claimWork({ kind: 'TASK', worker: 'of other tasks', deploymentId })).toBeNull();
    expect((await cli(`cancel ${deploymentId} --task candor/backup`)).code).toBe(0);
    await admin.restore({ deploymentId, backup: 1 });
    expect(await reasons()).toEqual(Array(4).fill('OPERATION_UNDER_WAY'));
  });

  it("restores under the backup's version, also into another environment, and ends on RUNNING", async () => {
    const [production, staging] = ['prod/production/crm', 'prod/staging/crm'];
    await deploy(production, { parameters: { title: 'Live' } });
    await backUp(production, 'crm-1.tar.gz');
    await deploy(production, { appVersion: '2' });

    await stage.admin.restore({ deploymentId: production, backup: 1 });
    expect(await stage.applier.carryOut(production, { failing: 'crm-verify' })).toEqual(['crm-verify']);
    await deploy(production, { appVersion: undefined });
    expect((await latest(production)).driver.appVersion).toBe('2');

    const restoring = cli('restore crm --env staging --from production --backup 1');
    await eventually(() => stage.admin.deploymentStatus(staging));
    expect(await stage.applier.carryOut(staging)).toEqual(['crm-verify', 'crm-setup', 'crm-restore']);
    expect(await restoring).toMatchObject({ code: 0, stdout: expect.stringContaining('Proven after') });
    expect((await latest(staging)).driver).toMatchObject({
      appVersion: '1',
      restoredFrom: { backup: 1 },
      values: { title: 'Staging' },
    });
    expect((await cli(`driver render --deployment ${staging}`)).stdout).toContain('value: "crm-1.tar.gz"');
  });

  (hasPostgres ? it : it.skip)(
    'keeps a backup through retention until it expires, even of a retired deployment',
    async () => {
      const deploymentId = 'prod/staging/gone';
      await deploy(deploymentId);
      await backUp(deploymentId, 'brief', 1);
      await backUp(deploymentId, 'lasting');
      await stage.admin.retireDeployment({ deploymentId });
      await stage.reporter.report([
        { namespace: 'staging', name: 'gone', resources: [], pods: [], podUids: [] },
      ]);
      await eventually(
        async () =>
          !(await backups(deploymentId))[1].restorable && !(await stage.admin.deploymentStatus(deploymentId)),
      );
      await trimBefore(stage.server, await nextInstant(stage.server));
      expect(await backups(deploymentId)).toMatchObject([{ id: 2, location: 'lasting' }]);
      expect(await runCandor(['log', 'verify'], stage.server.env)).toMatchObject({ code: 0 });

      await trimBefore(stage.server, Date.now() + 31 * 86_400_000);
      expect([await backups(deploymentId), await latest(deploymentId)]).toEqual([[], undefined]);
    },
  );
});
