import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { caughtUp, subscribeToChanges } from '../../support/caught-up.js';
import { eventually } from '../../support/eventually.js';
import { crashLoopReport, healthyReport } from '../../support/observations.js';
import { TestReporter } from '../../support/reporter.js';
import { OPERATIONS } from '../../support/schema-operations.js';
import { startServer, type TestServer } from '../../support/server.js';

/** Every name outside the tenant's scopes holds this word, so one search of an answer finds any of them. */
const FOREIGN = /foreign/i;
const OWN = 'prod/shop/web';
const STACK = 'shared';
const MANIFESTS = 'apiVersion: v1\nkind: ConfigMap\nmetadata: { name: settings }';
/** These move with the clock and the projector, whoever's data there is. */
const MOVING = new Set(['time', 'observedAt', 'confirmedAt', 'staleAt', 'projector', 'correlationId']);

let server: TestServer;
const tenants: Record<string, string> = {};
const reporters: TestReporter[] = [];
const viewsBefore: Record<string, unknown> = {};
let subscription: Awaited<ReturnType<TestServer['subscribe']>>;
let foreign: Target;

interface Target {
  deploymentId: string;
  cluster: string;
  stack: string;
  diagnosticsId: string;
  tokenId: string;
  webhookId: string;
  incidentId: string;
  muteId: string;
  badgeId: string;
  leaseToken: string;
}

/** Fixed before the others arrive. */
const PERIOD = { from: new Date(Date.now() - 3_600_000).toISOString(), to: new Date().toISOString() };

async function call(name: string, given: object = {}, token?: string) {
  const { query, variables } = OPERATIONS.find((operation) => operation.name === name)!;
  const { data, errors } = await server.request(query, variables(given), token);
  return { result: data?.result ?? null, errors };
}

async function must(name: string, given: object = {}) {
  const { result, errors } = await call(name, given);
  expect(errors).toBeUndefined();
  return result;
}

/** How to point each operation at a target. One that is not listed here fails the first test. */
function aimedAt({
  deploymentId,
  cluster,
  stack,
  diagnosticsId,
  tokenId,
  webhookId,
  incidentId,
  muteId,
  badgeId,
  leaseToken,
}: Target) {
  const subjects = [{ deploymentId }, { cluster }, { stack }].map((filter) => ({ filter }));
  const filters = [{ ids: [deploymentId] }, { cluster }, { stack }, { search: deploymentId }].map(
    (filter) => ({ filter }),
  );
  const [action, agent] = [[{ input: { deploymentId } }], [{ input: { cluster } }]];
  const environment = deploymentId.replace(/\/[^/]+$/, '');
  return {
    viewer: [],
    server: [],
    tokens: [],
    clusters: [],
    stageDurations: [],
    webhooks: [],
    workQueue: [],
    mutes: [],
    badges: [],
    retention: [],
    drivers: [],
    environments: [],
    addDriver: [{}],
    driverDeployments: [{ environment }, { environment: stack }],
    environmentEdit: [{ input: { environment } }],
    editEnvironment: [{ input: { environment: stack, rollBackOnFailure: true } }],
    createEnvironment: [{ input: { name: 'mine', cluster, namespace: 'bank' } }],
    removeEnvironment: [{ environment }],
    promote: [{ input: { app: 'ledger', from: environment, to: 'prod/shop' } }],
    renderRevision: [{ deploymentId }],
    deployWithDriver: action,
    backUp: action,
    backups: [{ deploymentId }],
    backup: [{ deploymentId, id: 1 }],
    restore: [...action, { input: { deploymentId: OWN, from: deploymentId } }],
    resourceVerdicts: [{ ids: [deploymentId] }],
    recordResource: action,
    releaseResource: [{ deploymentId }],
    tasks: [{ deploymentId }],
    task: [{ deploymentId, id: 1 }],
    erasure: [{ scope: deploymentId }],
    eraseScope: [{ scope: deploymentId }],
    createBadge: [...action, { input: { stack } }],
    revokeBadge: [{ id: badgeId }],
    incidents: subjects,
    incident: [{ id: incidentId }],
    changes: [...subjects, { filter: { incidentId } }],
    timeline: [...subjects, { filter: { incidentId } }],
    report: subjects.map((each) => ({ ...each, ...PERIOD })),
    createMute: [{ input: { scope: deploymentId } }],
    removeMute: [{ id: muteId }],
    deploymentStatus: [{ id: deploymentId }, { id: deploymentId, at: new Date().toISOString() }],
    deploymentStatuses: filters,
    phaseCounts: filters,
    healthGroups: filters,
    deploymentStatusChanged: [],
    podStatuses: [{ filter: { deploymentId } }, { filter: { cluster } }],
    events: [{ filter: { deploymentId } }, { filter: { cluster } }, { filter: { stack } }],
    statusHistory: [{ deploymentId }],
    revisions: [{ deploymentId }],
    revision: [{ deploymentId }],
    latestRelease: [{ stack }],
    cleanedUpRuns: [{ stack }, { ids: [deploymentId] }],
    rollbackTargets: [{ deploymentId }],
    manifests: [{ deploymentId, revision: 2 }],
    stackHealth: [{ stack }],
    clusterHealth: [{ cluster }],
    applyTargets: [{ cluster }, { cluster, deploymentId }, { cluster: 'prod', deploymentId }],
    diagnostics: [{ id: diagnosticsId }],
    deploymentDiagnostics: [{ deploymentId }],
    webhookDeliveries: [{ webhookId }],
    requestDiagnostics: [{ deploymentId }],
    claimDiagnostics: [{ cluster }],
    reportDiagnostics: [{ input: { id: diagnosticsId, error: 'none' } }],
    recordIntent: [...action, { input: { deploymentId, expectedRevision: 0 } }],
    retryDeployment: action,
    cancelDeployment: [...action, { input: { deploymentId }, task: 'foreign' }],
    rollBackDeployment: action,
    retireDeployment: action,
    setRepairSuspended: action,
    reportRepair: action,
    registerAgent: agent,
    reportDeploymentStatuses: agent,
    reportPodStatuses: agent,
    confirmView: agent,
    reportContactLost: agent,
    retireCluster: [{ name: cluster }],
    claimWork: [
      { input: { kind: 'BUILD', cluster } },
      { input: { kind: 'BUILD', deploymentId, revision: 2 } },
    ],
    renewLease: [{ token: leaseToken }],
    reportProgress: [{ input: { leaseToken, outcome: 'FAILED' } }],
    createToken: [{ input: { roles: ['VIEWER'], scopes: [deploymentId] } }],
    revokeToken: [{ id: tokenId }],
    createWebhook: [{ input: { url: server.url, scopes: [deploymentId] } }],
    deleteWebhook: [{ id: webhookId }],
    redeliverWebhook: [{ deliveryId: webhookId }],
  };
}

/** All that a token can read without naming anything foreign. */
async function viewOf(token: string) {
  const own = { id: OWN, deploymentId: OWN, stack: STACK, cluster: 'prod', scope: 'prod/shop' };
  const view = [
    await call('healthGroups', { by: 'CLUSTER' }, token),
    await call('events', { filter: { stack: STACK } }, token),
  ];
  for (const { root, name } of OPERATIONS)
    if (root === 'Query') view.push({ name, ...(await call(name, { ...own, ...PERIOD }, token)) });
  return JSON.parse(JSON.stringify(view, (key, value) => (MOVING.has(key) ? undefined : value)));
}

async function untilProjected() {
  for (const reporter of reporters) await reporter.confirm();
  return caughtUp(server);
}

/** Gives a deployment that runs already a declared revision, with work, manifests and diagnostics. */
async function exercise(deploymentId: string, stack: string) {
  await must('recordIntent', {
    input: { deploymentId, stack, manifests: MANIFESTS, work: ['BUILD', 'APPLY'] },
  });
  await untilProjected();
  return (await must('requestDiagnostics', { deploymentId })).id as string;
}

async function addForeignData(prod: TestReporter): Promise<Target> {
  const [deploymentId, cluster, stack] = ['foreign/bank/ledger', 'foreign', 'foreign-stack'];
  await prod.report(
    [crashLoopReport({ namespace: 'shop-foreign' }), healthyReport({ namespace: 'foreign' })],
    { snapshot: true },
  );
  reporters.push(await TestReporter.register(server, cluster));
  await reporters[1].snapshot([healthyReport({ namespace: 'bank', name: 'ledger' })]);
  await exercise('prod/foreign/web', STACK);
  const diagnosticsId = await exercise(deploymentId, stack);
  const lease = await must('claimWork', {
    input: { kind: 'BUILD', worker: 'foreign', cluster, leaseSeconds: 600 },
  });
  await must('recordIntent', { input: { deploymentId, work: ['TASK'], task: 'foreign' } });
  await must('recordIntent', { input: { deploymentId: 'prod/foreign/db', manifests: MANIFESTS } });
  const token = await must('createToken', {
    input: { name: 'foreign', roles: ['VIEWER'], scopes: ['prod/shop', cluster] },
  });
  const { webhook } = await must('createWebhook', {
    input: { name: 'foreign', url: server.url, scopes: [cluster] },
  });
  await must('createEnvironment', { input: { name: stack, cluster, namespace: 'bank' } });
  const mute = await must('createMute', { input: { scope: cluster, seconds: 3600, why: 'foreign' } });
  await untilProjected();
  const { badge } = await must('createBadge', { input: { deploymentId, label: 'foreign' } });
  const [incident] = (await must('incidents')).nodes;
  return {
    incidentId: incident.id,
    muteId: mute.id,
    badgeId: badge.id,
    deploymentId,
    cluster,
    stack,
    diagnosticsId,
    tokenId: token.id,
    webhookId: webhook.id,
    leaseToken: lease.token,
  };
}

const SCOPES = ['prod/shop', '*/shop'];

beforeAll(async () => {
  // The server must write nothing by itself, as the tests compare what it holds before and after.
  server = await startServer({
    env: {
      CANDOR_STALE_AFTER: '1h',
      CANDOR_DEADLINE_NO_WORKER: '1h',
      CANDOR_DIAGNOSTICS_TIMEOUT: '1h',
      CANDOR_DIAGNOSTICS_AUTOMATIC_PER_MINUTE: '0',
    },
  });
  for (const scope of SCOPES)
    tenants[scope] = await server.createToken({ roles: ['ADMIN'], scopes: [scope] });
  reporters.push(await TestReporter.register(server, 'prod'));
  await reporters[0].snapshot([healthyReport(), healthyReport({ name: 'cart' })]);
  await exercise(OWN, STACK);
  await untilProjected();
  PERIOD.to = new Date().toISOString();
  for (const scope of SCOPES) viewsBefore[scope] = await viewOf(tenants[scope]);
  subscription = await subscribeToChanges(
    server,
    'subscription { deploymentStatusChanged { id } }',
    tenants['prod/shop'],
  );
  foreign = await addForeignData(reporters[0]);
});
afterAll(() => server?.stop());

it('has a way to aim every operation of the schema', () => {
  expect(Object.keys(aimedAt(foreign)).sort()).toEqual(OPERATIONS.map(({ name }) => name).sort());
});

describe.each(SCOPES)('an admin token for %s', (scope) => {
  it('reads the same lists, counts, stacks, clusters, history and events after others arrive', async () => {
    const view = await viewOf(tenants[scope]);
    expect(JSON.stringify(view)).toContain('prod/shop/cart');
    expect(view.find(({ name }) => name === 'clusters').result).toMatchObject([{ name: 'prod' }]);
    expect(JSON.stringify(await viewOf(server.adminToken))).toMatch(FOREIGN);
    expect(view).toEqual(viewsBefore[scope]);
  });

  it("gets the same answer for another's things as for things that do not exist, and changes neither", async () => {
    const unused = '00000000-0000-4000-8000-00000000ffff';
    const absent = {
      ...foreign,
      deploymentId: 'absent/bank/ledger',
      cluster: 'absent',
      stack: 'absent-stack',
      diagnosticsId: unused,
      tokenId: unused,
      webhookId: unused,
      incidentId: 'inc_000000000000',
      muteId: unused,
      badgeId: unused,
    };
    const answersFor = async (target: Target) => {
      const answers = [];
      for (const [name, calls] of Object.entries(aimedAt(target))) {
        for (const given of calls) answers.push({ name, ...(await call(name, given, tenants[scope])) });
      }
      return JSON.parse(
        JSON.stringify(answers)
          .replace(/foreign|absent/g, 'NAME')
          .replace(/[\da-f-]{36}/g, 'ID'),
      );
    };
    const before = await untilProjected();
    expect(await answersFor(foreign)).toEqual(await answersFor(absent));
    const after = await untilProjected();
    // No event lies between the two marks.
    expect((await must('events', { after: before })).nodes).toMatchObject([{ cursor: after }]);
  });
});

describe('a token for one namespace', () => {
  it("claims none of the others' work", async () => {
    const claim = async (kind: string, token = tenants['prod/shop']) =>
      (await call('claimWork', { input: { kind, leaseSeconds: 600 } }, token)).result?.deploymentId ?? null;
    expect(await claim('BUILD')).toBe(OWN);
    for (const kind of ['BUILD', 'APPLY', 'TASK']) {
      expect(await claim(kind)).toBeNull();
      expect(await claim(kind, server.adminToken)).toMatch(FOREIGN);
    }
  });

  it("hears of its own changes, and of nobody else's", async () => {
    await reporters[0].report([crashLoopReport({ name: 'last' })]);
    const ids = () => subscription.results.map((result) => result.deploymentStatusChanged.id as string);
    await eventually(() => ids().includes('prod/shop/last'));
    expect(ids().filter((id) => !id.startsWith('prod/shop/'))).toEqual([]);
  });
});
