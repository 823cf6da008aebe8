import { once } from 'node:events';
import { request } from 'node:http';
import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { eventually } from '../../support/eventually.js';
import { healthyReport, workload } from '../../support/observations.js';
import { TestReporter } from '../../support/reporter.js';
import { startServer, type TestServer } from '../../support/server.js';

let server: TestServer;
let reporter: TestReporter;
beforeAll(async () => {
  server = await startServer({ env: { NODE_OPTIONS: '--max-old-space-size=768' } });
  reporter = await TestReporter.register(server, 'prod');
});
afterAll(() => server?.stop());

const many = (count: number, item: unknown) => Array(count).fill(item);
const report = (fields: object) => reporter.report([{ ...healthyReport(), ...fields }]);

it.each([
  [500_000, 'LIMIT_EXCEEDED', 'input.deployments[0].pods: has 500000 items, and the limit is 10000'],
  [20_000, 'LIMIT_EXCEEDED', 'input.deployments[0].pods: has 20000 items, and the limit is 10000'],
  [
    10_000,
    'BAD_USER_INPUT',
    'deployments[0].pods[0].uid: Invalid input: expected string, received undefined',
  ],
])('refuses a report of %d empty pods', async (count, code, message) => {
  await expect(report({ pods: many(count, {}) })).rejects.toMatchObject({ code, message });
});

it('names the first fault of a long list of ids, and of a large record', async () => {
  await expect(report({ podUids: many(200_000, '') })).rejects.toMatchObject({
    code: 'BAD_USER_INPUT',
    field: 'deployments[0].podUids[0]',
  });
  const fieldHashes = Object.fromEntries(many(10_000, 0).map((_, at) => [`f${at}`, at]));
  await expect(report({ resources: [workload({ workload: { fieldHashes } })] })).rejects.toMatchObject({
    code: 'BAD_USER_INPUT',
    field: 'deployments[0].resources[0].fieldHashes.f0',
  });
});

it("refuses a viewer's 16 MB of empty objects, and a value of that size for an enum", async () => {
  const viewer = await server.createToken({ roles: ['VIEWER'] });
  expect(await server.request('{ __typename }', { x: many(5_500_000, {}) }, viewer)).toMatchObject({
    status: 413,
    errors: [{ message: 'body: has 5500004 JSON values, and the limit is 1048576' }],
  });
  const groups = 'query ($by: Grouping!) { healthGroups(by: $by) { totalCount } }';
  await expect(server.graphql(groups, { by: 'x'.repeat(16e6) }, viewer)).rejects.toMatchObject({
    code: 'BAD_USER_INPUT',
    message: expect.stringMatching(/Grouping must be one of STACK, CLUSTER$/),
  });
});

it('bounds the bodies that one token has under way, and frees them when their sender leaves', async () => {
  const token = await server.createToken({ roles: ['VIEWER'] });
  const headers = { 'content-type': 'application/json', authorization: `Bearer ${token}` };
  const uploads = many(7, 0).map(() => request(`${server.url}/graphql`, { method: 'POST', headers }));
  for (const upload of uploads) upload.on('error', () => undefined).write(Buffer.alloc(16e6, ' '));
  const [refusal] = await Promise.race(uploads.map((upload) => once(upload, 'response')));
  expect(refusal.statusCode).toBe(429);
  expect((await server.request('{ __typename }')).status).toBe(200);
  for (const upload of uploads) upload.destroy();
  await eventually(() =>
    server.graphql('{ __typename }', { x: many(5, many(200_000, 'x'.repeat(12))) }, token),
  );
});

it('takes a DaemonSet of 5,000 pods, and the end of a snapshot of 100,000 deployments', async () => {
  const { appended } = await reporter.report([healthyReport({ replicas: 5000 })]);
  expect(appended).toBeGreaterThan(5000);
  const deployments = ['shop/web', ...many(99_999, 0).map((_, at) => `shop/web-${at}`)];
  const coverage = { namespaces: null, kinds: ['Deployment'], unlisted: [] };
  const receipt = await reporter.report([], { snapshot: true, completeSnapshot: { coverage, deployments } });
  expect(receipt.appended).toBe(1);
});
