import { beforeAll, expect, it } from '@jest/globals';
import { caughtUp } from '../../support/caught-up.js';
import { describeWithHelm, useDrivers } from '../../support/drivers.js';
import { clientFor } from '../../support/lifecycle.js';
import { deployment, manifestsOf } from '../../support/manifests.js';

describeWithHelm("an agent's controller", () => {
  const stage = useDrivers();
  const id = 'prod/production/wiki';
  let token: string;
  beforeAll(async () => {
    ({ token } = JSON.parse(
      (await stage.server.cli(['cluster', 'add', 'prod', '--controller', '--json'])).stdout,
    ));
  });

  const record = (generation: number, more: Record<string, unknown> = {}) =>
    stage.server.graphql(
      'mutation ($input: ResourceInput!) { recordResource(input: $input) }',
      {
        input: {
          deploymentId: id,
          uid: 'u',
          generation,
          specHash: JSON.stringify(more.appVersion ?? '1'),
          driver: 'notes',
          driverVersion: '1.0.0',
          appVersion: '1',
          ...more,
        },
      },
      token,
    );
  const release = async (deploymentId: string) =>
    (await stage.server.graphql(`mutation { releaseResource(deploymentId: "${deploymentId}") }`, {}, token))
      .releaseResource;
  const verdicts = async (...ids: string[]) =>
    (
      await stage.server.graphql(
        'query ($ids: [ID!]!) { resourceVerdicts(ids: $ids) { generation revision phase runsGeneration retired } }',
        { ids },
        token,
      )
    ).resourceVerdicts;

  it('records each generation once, and a late one never', async () => {
    await Promise.all([record(2), record(2)]);
    await record(1, { appVersion: '2' });
    await stage.applier.carryOut(id);
    expect(await verdicts(id)).toEqual([
      { generation: 2, revision: 1, phase: 'RUNNING', runsGeneration: true, retired: false },
    ]);
  });

  it('can neither read, take over nor retire any other deployment', async () => {
    const other = 'prod/staging/wiki';
    await stage.deploy(other, { appVersion: '2' });
    await expect(record(1, { deploymentId: other })).rejects.toMatchObject({ reason: 'NOT_OWNED' });
    await expect(record(1, { deploymentId: 'elsewhere/staging/wiki' })).rejects.toMatchObject({
      code: 'FORBIDDEN',
    });
    expect([await verdicts(other), await release(other)]).toEqual([[], true]);
    await caughtUp(stage.server);
    expect(await stage.admin.deploymentStatus(other)).toMatchObject({ phase: 'RUNNING' });
  });

  it('owns the version and the parameters, and others are told the edit to make', async () => {
    const deployer = await clientFor(stage.server, 'DEPLOYER');
    await expect(deployer.promote({ app: 'wiki', from: 'staging', to: 'production' })).rejects.toThrow(
      'belongs to the CandorDeployment production/wiki. Set this in its spec instead: {"driver":"notes","driverVersion":"1.0.0","appVersion":"2"}',
    );
    await expect(
      deployer.deployWithDriver({ deploymentId: id, parameters: { title: 'Mine' } }),
    ).rejects.toThrow('"parameters":{"title":"Mine"}');
    await expect(
      deployer.recordIntent({ deploymentId: id, manifests: manifestsOf(deployment('wiki')) }),
    ).rejects.toMatchObject({ reason: 'OWNED_BY_RESOURCE' });
    await expect(deployer.retireDeployment({ deploymentId: id })).rejects.toThrow('Delete that instead');
  });

  it('still follows its environment, takes a restore of its own version, and is never rolled back', async () => {
    const deploymentId = id;
    await stage.server.cli(['env', 'edit', 'production', '--param', 'title=Live', '--yes']);
    await stage.applier.carryOut(id);
    await stage.admin.backUp({ deploymentId });
    await expect(record(3)).rejects.toMatchObject({ reason: 'OPERATION_UNDER_WAY' });
    await stage.applier.finishBackup(id, 'one');
    await stage.admin.restore({ deploymentId, backup: 1 });
    await stage.applier.carryOut(id);
    expect(await verdicts(id)).toMatchObject([{ generation: 2, revision: 3, runsGeneration: true }]);

    await record(3, { appVersion: '2' });
    await stage.applier.carryOut(id, { failing: 'wiki-upgrade' });
    expect(await verdicts(id)).toMatchObject([
      { generation: 3, revision: 4, phase: 'FAILED', runsGeneration: false },
    ]);
    for (const refused of [
      () => stage.admin.restore({ deploymentId, backup: 1 }),
      () => stage.admin.rollBackDeployment({ deploymentId }),
    ])
      await expect(refused()).rejects.toThrow('"appVersion":"1"');
  });

  it('takes a lower generation from a controller that knows of the higher one', async () => {
    await record(2, { seenRevision: 3 });
    await record(2, { seenRevision: 4 });
    await stage.applier.carryOut(id);
    expect(await verdicts(id)).toMatchObject([{ generation: 2, revision: 5 }]);
  });

  it('can go back from a restore that failed', async () => {
    await stage.admin.restore({ deploymentId: id, backup: 1 });
    await stage.applier.carryOut(id, { failing: 'wiki-verify' });
    await stage.admin.rollBackDeployment({ deploymentId: id });
    await stage.applier.carryOut(id);
    expect(await verdicts(id)).toMatchObject([{ revision: 7, phase: 'RUNNING', runsGeneration: true }]);
  });

  it('lets the resource go only once its workloads have, and does not deploy it again', async () => {
    expect([await release(id), await release(id)]).toEqual([false, false]);
    await record(2);
    await stage.reporter.report([
      { namespace: 'production', name: 'wiki', resources: [], pods: [], podUids: [] },
    ]);
    expect(await release(id)).toBe(true);
    expect(await stage.deploy(id)).toEqual(['wiki-setup']);
    expect(await verdicts(id)).toEqual([]);
  });
});
