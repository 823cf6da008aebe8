import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cp, mkdtemp, rm, symlink } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { expect, it } from '@jest/globals';
import { CandorClient } from '#sdk/client';
import { eventually } from '../../support/eventually.js';
import { runningDeployment } from '../../support/fake-kubernetes-objects.js';
import { startFakeKubernetes } from '../../support/fake-kubernetes.js';
import { findProgram, startLocalPostgres } from '../../support/postgres-local.js';
import { ADMIN_TOKEN } from '../../support/server.js';
import { cleanupsAfterEach } from '../../support/watched-shop.js';

const SOURCES = 'apps libs package.json nest-cli.json schema.graphql tsconfig.json tsconfig.build.json'.split(
  ' ',
);
const later = cleanupsAfterEach();

/** Each in a copy of its own, so that none runs on what another has built. */
async function buildAndStart(app: string, env: Record<string, string>) {
  const cwd = await mkdtemp(join(tmpdir(), 'candor-nest-'));
  later(() => rm(cwd, { recursive: true, force: true }));
  for (const source of SOURCES) await cp(source, join(cwd, source), { recursive: true });
  await symlink(resolve('node_modules'), join(cwd, 'node_modules'));
  await promisify(execFile)(process.execPath, ['node_modules/.bin/nest', 'build', app], { cwd });
  const child = spawn(process.execPath, [`dist/apps/${app}/src/main.js`], { cwd, env });
  const closed = once(child, 'close');
  later(() => (child.kill('SIGKILL'), closed));
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (output += chunk));
  return { output: () => output, stop: () => (child.kill(), closed) };
}

(findProgram('initdb') ? it : it.skip)(
  'builds the API, the projector and the agent with nest build, and they prove a deployment',
  async () => {
    const [postgres, kubernetes] = [await startLocalPostgres(), await startFakeKubernetes()];
    later(postgres.stop);
    later(() => kubernetes.stop());
    kubernetes.put(...runningDeployment('shop', 'web').objects);
    const env = {
      CANDOR_DATABASE_URL: postgres.url,
      CANDOR_PORT: '0',
      CANDOR_ADMIN_TOKEN: ADMIN_TOKEN,
      CANDOR_DEADLINE_SETTLE: '200ms',
    };
    const api = await buildAndStart('api', env);
    const projector = await buildAndStart('projector', env);
    await eventually(() => expect(api.output()).toMatch(/listening on/));
    const [, url] = /listening on (\S+)/.exec(api.output());
    const agent = await buildAndStart('agent', {
      CANDOR_URL: url,
      CANDOR_TOKEN: ADMIN_TOKEN,
      CANDOR_CLUSTER: 'prod',
      CANDOR_KUBECONFIG: kubernetes.kubeconfig,
    });

    const client = new CandorClient({ url, token: ADMIN_TOKEN });
    await eventually(async () =>
      expect(await client.deploymentStatus('prod/shop/web')).toMatchObject({ phase: 'RUNNING' }),
    );
    for (const app of [agent, projector, api]) expect(await app.stop()).toEqual([0, null]);
  },
  600_000,
);
