import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { eventually } from '../support/eventually.js';
import { badRolloutReport, crashLoopReport, healthyReport } from '../support/observations.js';
import { describeWithPostgres, queryOnce } from '../support/postgres.js';
import { TestReporter } from '../support/reporter.js';
import { startServer, type TestServer } from '../support/server.js';

const FIELDS =
  '{ id state revision automatic requestedBy requestedAt expiresAt error bundle { pods { containers { log } } } }';
const REQUEST = `mutation ($id: ID!) { result: requestDiagnostics(deploymentId: $id) ${FIELDS} }`;
const READ = `query ($id: ID!) { result: diagnostics(id: $id) ${FIELDS} }`;
const LIST = `query ($id: ID!, $revision: Int) { result: deploymentDiagnostics(deploymentId: $id, revision: $revision) ${FIELDS} }`;
const CLAIM = `mutation ($cluster: String!, $wait: Int) {
  result: claimDiagnostics(cluster: $cluster, waitSeconds: $wait) { id deploymentId pods podsOmitted resources }
}`;
const REPORT = 'mutation ($input: DiagnosticsResultInput!) { result: reportDiagnostics(input: $input) }';
const EVENTS = `query ($id: ID!) {
  result: events(filter: { deploymentId: $id, type: ["DiagnosticsRequested", "DiagnosticsFinished"] }) {
    nodes { type actor { name } data }
  }
}`;

function bundleWith(log: string[]) {
  const container = {
    name: 'app',
    init: false,
    ready: false,
    restarts: 3,
    state: 'waiting',
    log,
    previousLog: log,
  };
  const pods = [{ name: 'web-1', phase: 'Running', ready: false, containers: [container] }];
  return { pods, podsOmitted: 0, events: [], truncated: false };
}

let server: TestServer;

beforeAll(async () => {
  server = await startServer({
    env: {
      CANDOR_DIAGNOSTICS_MAX_PODS: '2',
      CANDOR_DIAGNOSTICS_MAX_OPEN: '3',
      CANDOR_DIAGNOSTICS_AUTOMATIC_PER_MINUTE: '3',
      CANDOR_DIAGNOSTICS_TIMEOUT: '5m',
      CANDOR_STALE_AFTER: '10m',
    },
  });
});

afterAll(() => server.stop());

const call = async (query: string, variables: object, token?: string) =>
  (await server.graphql(query, variables, token)).result;

async function addCluster(cluster: string, reports = [healthyReport({ namespace: 'shop', name: 'web' })]) {
  const reporter = await TestReporter.register(server, cluster);
  await reporter.snapshot(reports);
  const token = await server.createToken({ roles: ['AGENT'], scopes: [cluster] });
  return {
    id: `${cluster}/shop/web`,
    reporter,
    token,
    claim: (wait = 30) => call(CLAIM, { cluster, wait }, token),
    report: (input: object) => call(REPORT, { input }, token),
  };
}

describe('diagnostics', () => {
  it('passes a request to one agent, and logs only who asked and the outcome', async () => {
    const { id, claim, report } = await addCluster('flow');
    const token = await server.createToken({ roles: ['OPERATOR'], name: 'on-call' });
    const request = await call(REQUEST, { id }, token);
    expect(request).toMatchObject({
      state: 'PENDING',
      revision: 1,
      automatic: false,
      requestedBy: 'on-call',
    });
    expect(Date.parse(request.expiresAt) - Date.parse(request.requestedAt)).toBe(3_600_000);

    const claims = await Promise.all([claim(0), claim(0), claim(0)]);
    expect(claims.filter(Boolean)).toMatchObject([
      { id: request.id, resources: expect.arrayContaining(['Deployment/web']) },
    ]);
    expect((await call(READ, { id: request.id })).state).toBe('CLAIMED');

    expect(await report({ id: request.id, bundle: bundleWith(['\x1b[2Jfatal']) })).toBe('COMPLETED');
    expect(await report({ id: request.id, bundle: bundleWith(['a retry']) })).toBe('COMPLETED');
    expect((await call(READ, { id: request.id })).bundle).toEqual({
      pods: [{ containers: [{ log: ['fatal'] }] }],
    });
    await eventually(async () =>
      expect((await call(EVENTS, { id })).nodes).toEqual([
        {
          type: 'DiagnosticsRequested',
          actor: { name: 'on-call' },
          data: { id: request.id, automatic: false },
        },
        {
          type: 'DiagnosticsFinished',
          actor: expect.anything(),
          data: { id: request.id, state: 'COMPLETED' },
        },
      ]),
    );
  });

  it('is closed to viewers, deployers, workers, agents, and operators of other scopes', async () => {
    const { id, token: agent } = await addCluster('roles');
    const request = await call(REQUEST, { id });
    const others = ['VIEWER', 'DEPLOYER', 'WORKER'].map((role) => server.createToken({ roles: [role] }));
    for (const token of [agent, ...(await Promise.all(others))]) {
      await expect(call(REQUEST, { id }, token)).rejects.toMatchObject({ code: 'FORBIDDEN' });
      await expect(call(LIST, { id }, token)).rejects.toMatchObject({ code: 'FORBIDDEN' });
      await expect(call(READ, { id: request.id }, token)).rejects.toMatchObject({ code: 'FORBIDDEN' });
    }
    const tenant = await server.createToken({ roles: ['OPERATOR'], scopes: ['roles/bank'] });
    await expect(call(REQUEST, { id }, tenant)).rejects.toMatchObject({ code: 'FORBIDDEN' });
    await expect(call(LIST, { id }, tenant)).rejects.toMatchObject({ code: 'FORBIDDEN' });
    expect(await call(READ, { id: request.id }, tenant)).toBeNull();
  });

  it('refuses bad results with a code, and stores nothing', async () => {
    const [own, other] = await Promise.all([addCluster('own'), addCluster('other')]);
    const { id } = await call(REQUEST, { id: own.id });
    const bundle = bundleWith(['fatal']);
    await expect(own.report({ id, bundle })).rejects.toMatchObject({
      code: 'CONFLICT',
      reason: 'NOT_CLAIMED',
    });
    expect(await other.claim(0)).toBeNull();
    await expect(call(CLAIM, { cluster: 'own' }, other.token)).rejects.toMatchObject({ code: 'FORBIDDEN' });
    await own.claim();

    await expect(other.report({ id, bundle })).rejects.toMatchObject({ code: 'NOT_FOUND' });
    for (const [input, refusal] of [
      [
        { id, bundle: bundleWith(['x'.repeat(200_000)]) },
        { code: 'LIMIT_EXCEEDED', field: 'bundle' },
      ],
      [
        { id, bundle: { ...bundle, events: [{}] } },
        { code: 'BAD_USER_INPUT', field: 'bundle.events.0.type' },
      ],
      [{ id, bundle, error: 'both' }, { code: 'BAD_USER_INPUT' }],
      [{ id }, { code: 'BAD_USER_INPUT' }],
      [{ id: 'unknown', bundle }, { code: 'NOT_FOUND' }],
    ]) {
      await expect(own.report(input)).rejects.toMatchObject(refusal);
    }
    expect(await call(READ, { id })).toMatchObject({ state: 'CLAIMED', bundle: null, error: null });
  });

  it('refuses a request for no deployment, and too many for one', async () => {
    const { id } = await addCluster('limits');
    await expect(call(REQUEST, { id: `${id}-2` })).rejects.toMatchObject({ code: 'NOT_FOUND' });
    for (let count = 0; count < 3; count++) await call(REQUEST, { id });
    await expect(call(REQUEST, { id })).rejects.toMatchObject({ code: 'LIMIT_EXCEEDED' });
  });

  it('asks by itself for a failed revision, worst pod first, and keeps that for a day', async () => {
    const app = { namespace: 'shop', name: 'web', replicas: 3 };
    const { id, reporter, claim } = await addCluster('auto', [healthyReport(app)]);
    const rollout = badRolloutReport(app);
    await reporter.report([rollout]);
    const request = await claim();
    expect(request).toMatchObject({ pods: [rollout.pods.at(-1).name, expect.any(String)], podsOmitted: 2 });

    const kept = await call(LIST, { id, revision: 2 });
    expect(kept).toMatchObject([{ id: request.id, automatic: true }]);
    expect(Date.parse(kept[0].expiresAt) - Date.parse(kept[0].requestedAt)).toBe(86_400_000);
    expect(await call(LIST, { id, revision: 1 })).toEqual([]);
  });

  it("limits one cluster's automatic requests, and not another's", async () => {
    const names = ['a', 'b', 'c', 'd', 'e', 'f'];
    await addCluster(
      'storm',
      names.map((name) => crashLoopReport({ namespace: 'shop', name })),
    );
    // Failures are taken in the log's order, so by this request all of the storm has been seen.
    const calm = await addCluster('calm', [crashLoopReport({ namespace: 'shop', name: 'web' })]);
    expect(await calm.claim()).toMatchObject({ deploymentId: calm.id });
    const kept = await Promise.all(names.map((name) => call(LIST, { id: `storm/shop/${name}` })));
    expect(kept.flat()).toHaveLength(3);
  });

  it('prints a bundle, lists it, and says why none could be taken', async () => {
    const { id, claim, report } = await addCluster('cli');
    const answering = async (result: object) => {
      const running = server.cli(['diagnose', id]);
      await report({ id: (await claim()).id, ...result });
      return running;
    };
    const shown = await answering({ bundle: bundleWith(['fatal\nPod forged']) });
    expect(shown.stdout.split('\n').slice(2)).toEqual([
      'Pod web-1  Running, not ready',
      '  Container app: waiting, 3 restarts',
      '    Log:',
      '    | fatal Pod forged',
      '',
    ]);
    expect(await answering({ error: 'the cluster is away' })).toMatchObject({
      code: 5,
      stderr: expect.stringContaining('the cluster is away'),
    });
    const listed = await server.cli(['diagnose', id, '--list', '--json']);
    expect(JSON.parse(listed.stdout)).toMatchObject([{ state: 'FAILED' }, { state: 'COMPLETED' }]);
    expect(await server.cli(['diagnose', id, '--revision', '9'])).toMatchObject({ code: 2 });
  });
});

describeWithPostgres('diagnostics that outlive their time', () => {
  const sql = (text: string) => queryOnce(server.env.CANDOR_DATABASE_URL, text);

  it('expires an unanswered request, refuses its late result, and deletes old bundles', async () => {
    const { id, claim, report } = await addCluster('old');
    const answered = await call(REQUEST, { id });
    await report({ id: (await claim()).id, bundle: bundleWith(['fatal']) });
    const late = await call(REQUEST, { id });
    await claim();

    // Ageing the rows, where short settings would race a slow machine.
    await sql(`UPDATE diagnostics SET answer_by = answer_by - 300000 WHERE id = '${late.id}'`);
    await sql(`UPDATE diagnostics SET expires_at = expires_at - 3600000 WHERE id = '${answered.id}'`);
    expect(await call(READ, { id: answered.id })).toBeNull();
    await expect(report({ id: late.id, bundle: bundleWith(['late']) })).rejects.toMatchObject({
      code: 'CONFLICT',
      reason: 'EXPIRED',
    });
    expect(await call(READ, { id: late.id })).toMatchObject({
      state: 'EXPIRED',
      error: expect.stringContaining('Is it running'),
    });

    await eventually(async () => {
      expect(await sql(`SELECT id, state, bundle FROM diagnostics WHERE cluster = 'old'`)).toEqual([
        { id: late.id, state: 'EXPIRED', bundle: null },
      ]);
      expect((await call(EVENTS, { id })).nodes.at(-1).data).toEqual({ id: late.id, state: 'EXPIRED' });
    });
  });
});
