import { expect, it } from '@jest/globals';
import { CandorClient } from '#sdk/client';
import { createNamespace, describeWithCluster, startAgent } from '../support/cluster.js';
import { eventually } from '../support/eventually.js';
import { configMap, deployment, image, manifestsOf } from '../support/manifests.js';
import { startLocalPostgres } from '../support/postgres-local.js';
import { startServer } from '../support/server.js';
import { cleanupsAfterEach } from '../support/watched-shop.js';

const later = cleanupsAfterEach();

describeWithCluster('the applier, after a failover that lost revisions', () => {
  it('deletes nothing for a retirement that was undone, and proves the next revisions', async () => {
    const [namespace, postgres] = await Promise.all([createNamespace('lost'), startLocalPostgres()]);
    later(() => Promise.all([namespace.delete(), postgres.stop()]));
    const server = await startServer({
      env: { CANDOR_DATABASE_URL: postgres.url, CANDOR_DEADLINE_SETTLE: '1s' },
    });
    later(() => server.stop());
    const token = await server.createToken({ roles: ['AGENT'], scopes: ['lost'] });
    const env = { CANDOR_REPAIR_DELAY: '300ms', CANDOR_REPAIR_POLL: '300ms' };
    later(
      startAgent({
        url: server.url,
        token,
        cluster: 'lost',
        namespaces: [namespace.name],
        args: ['--apply'],
        env,
      }).stop,
    );

    const client = new CandorClient({ url: server.url, token: server.adminToken });
    const idOf = (name: string) => `lost/${namespace.name}/${name}`;
    const live = (object: string, path: string) =>
      namespace.kubectl(['get', object, '-o', `jsonpath={${path}}`]);
    const runs = (name: string, desiredRevision: number) =>
      eventually(async () =>
        expect(await client.deploymentStatus(idOf(name))).toMatchObject({
          phase: 'RUNNING',
          desiredRevision,
        }),
      );
    async function deploy(name: string, ...objects: object[]) {
      const intent = {
        deploymentId: idOf(name),
        manifests: manifestsOf(...objects),
        idempotencyKey: crypto.randomUUID(),
      };
      const { revision } = await eventually(() => client.recordIntent(intent));
      await runs(name, revision);
    }
    const web = (tag: number) => deployment('web', { image: image(tag) });

    await Promise.all([deploy('web', web(1)), deploy('cart', deployment('cart'))]);
    await client.retireDeployment({ deploymentId: idOf('cart') });
    await eventually(async () => (await client.deploymentStatus(idOf('cart'))) === null);
    const failOver = await postgres.laggingStandby();
    await Promise.all([deploy('web', web(2)), deploy('cart', deployment('cart'))]);
    await deploy('web', web(2), configMap('lost'));
    const cartUid = await live('deployment/cart', '.metadata.uid');
    await failOver();

    // At once, so that it may well be given a number that the cluster already shows.
    await deploy('web', web(1), configMap('new'));
    expect(await live('deployment/web', '.spec.template.spec.containers[0].image')).toBe(image(1));
    await deploy('web', web(1), configMap('newer'));
    await runs('cart', 2);
    expect(await live('deployment/cart', '.metadata.uid')).toBe(cartUid);
    expect(await namespace.kubectl(['get', 'configmap', 'lost', 'new', '--ignore-not-found'])).toBe('');
  });
});
