import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { afterAll, describe, expect, it } from '@jest/globals';
import { launchBrowser, openTab, phaseIs } from '../browser/browser.js';
import { bridge, NODE_ADDRESS, startOnNode, startTraefik } from '../support/cluster-node.js';
import { canStartOwnCluster } from '../support/cluster-own.js';
import { createNamespace, testKubeconfig } from '../support/cluster.js';
import { eventually } from '../support/eventually.js';
import { chartPath, helm } from '../support/helm.js';
import { deployment, image, manifestsOf } from '../support/manifests.js';
import { freePort } from '../support/postgres-local.js';
import { createTestDatabase, hasPostgres } from '../support/postgres.js';
import { scratchFolder } from '../support/scratch.js';
import { ADMIN_TOKEN, runCandor } from '../support/server.js';

const BUILD_BACKSTOP_MS = 1_200_000;
const [DATABASE_PORT, INGRESS_PORT] = [5439, 8092];
const IMAGE = { repository: 'localhost/candor', tag: 'test', pullPolicy: 'Never' };

(canStartOwnCluster && hasPostgres ? describe : describe.skip)('the image', () => {
  const scratch = scratchFolder();
  const stops = [];
  afterAll(async () => {
    for (const stop of stops.reverse()) await stop();
  });

  async function buildAndImport() {
    const archive = scratch('image.tar');
    await promisify(execFile)('test/package/build-image', [archive, `${IMAGE.repository}:${IMAGE.tag}`], {
      maxBuffer: 2 ** 26,
    });
    expect(await startOnNode(['ctr', '-n', 'k8s.io', 'images', 'import', archive]).ended).toMatchObject({
      code: 0,
    });
  }

  it(
    'runs both charts, which gate a release before and after an upgrade, and serve the console through Traefik',
    async () => {
      await buildAndImport();
      const [home, shop, database, port] = await Promise.all([
        createNamespace('image'),
        createNamespace('image-shop'),
        createTestDatabase(),
        freePort(),
      ]);
      const parts = [
        bridge(scratch('database.sock'), { port: DATABASE_PORT, onNode: true }, new URL(database.url).host),
        bridge(scratch('ingress.sock'), { port, onNode: false }, `${NODE_ADDRESS}:${INGRESS_PORT}`),
        startTraefik(home.name, INGRESS_PORT),
      ];
      stops.push(database.drop, ...parts.map((part) => part.stop), home.delete, shop.delete);
      const install = (chart, values) =>
        helm(['upgrade', '--install', chart, chartPath(chart), '--namespace', home.name], {
          image: IMAGE,
          ...values,
        });
      const url = `http://localhost:${port}`;
      const candor = (...args) => runCandor(args, { CANDOR_URL: url, CANDOR_TOKEN: ADMIN_TOKEN });
      const rolledOut = async () =>
        expect(
          await runCandor([
            'rollout',
            'status',
            'deployment',
            '-n',
            home.name,
            '--kubeconfig',
            testKubeconfig,
            '--timeout',
            '5m',
          ]),
        ).toMatchObject({ code: 0 });

      await home.kubectl(['create', 'secret', 'generic', 'admin', `--from-literal=token=${ADMIN_TOKEN}`]);
      const server = {
        database: {
          url: Object.assign(new URL(database.url), { host: `${NODE_ADDRESS}:${DATABASE_PORT}` }).href,
        },
        adminToken: { existingSecret: 'admin' },
        ingress: { enabled: true, host: 'localhost' },
        api: { replicas: 1, resources: null },
        projector: { replicas: 1, resources: null },
        settings: { CANDOR_DEADLINE_SETTLE: '2s' },
      };
      await install('candor', server);
      await rolledOut();
      const { token } = await eventually(
        async () => JSON.parse((await candor('cluster', 'add', 'prod', '--json')).stdout),
        { intervalMs: 1000 },
      );
      expect(await candor('driver', 'add', 'examples/notes')).toMatchObject({ code: 0 });
      // The cluster has no DNS.
      const address = await home.kubectl([
        'get',
        'service/candor',
        '-o',
        'jsonpath={.spec.clusterIP}:{.spec.ports[0].port}',
      ]);
      const agent = {
        cluster: 'prod',
        server: { url: `http://${address}` },
        token: { value: token },
        namespaces: [shop.name],
        resources: null,
      };
      await install('candor-agent', agent);

      const id = `prod/${shop.name}/web`;
      await shop.apply(manifestsOf(deployment('web')));
      expect(await candor('wait', id)).toMatchObject({ code: 0 });

      // As OpenShift runs them: with a user that the image does not know.
      const podSecurityContext = { runAsUser: 1_000_680_000, runAsGroup: 0 };
      await install('candor', { ...server, podSecurityContext });
      await install('candor-agent', { ...agent, podSecurityContext, catalogue: true });
      await rolledOut();

      const browser = await launchBrowser();
      stops.push(() => browser.close());
      const { page, traffic } = await openTab(browser, `${url}/deployments/${id}#token=${ADMIN_TOKEN}`);
      await phaseIs(page, 'Running');
      await shop.apply(manifestsOf(deployment('web', { image: `${image(1)}:Bad` })));
      expect(await candor('wait', id)).toMatchObject({
        code: 1,
        stdout: expect.stringContaining('revision 2  FAILED INVALID_IMAGE_NAME'),
      });
      await phaseIs(page, 'Failed');
      expect(traffic.join()).toContain('connection_ack');
    },
    BUILD_BACKSTOP_MS,
  );
});
