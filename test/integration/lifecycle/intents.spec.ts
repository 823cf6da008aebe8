import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { clientFor, eventsOf } from '../../support/lifecycle.js';
import { configMap, manifestsOf } from '../../support/manifests.js';
import { startServer } from '../../support/server.js';

let server, deployer, worker, operator;

beforeAll(async () => {
  server = await startServer({ env: { CANDOR_STALE_AFTER: '10m', CANDOR_DEADLINE_NO_WORKER: '1h' } });
  [deployer, worker, operator] = await Promise.all(
    ['DEPLOYER', 'WORKER', 'OPERATOR'].map((role) => clientFor(server, role)),
  );
});

afterAll(() => server?.stop());

const claim = (deploymentId, kind) =>
  worker.claimWork({ deploymentId, kind, worker: 'a', leaseSeconds: 3600 });

async function manifestsAt(id, revision) {
  const query = `{ manifests(deploymentId: "${id}", revision: ${revision}) { manifests } }`;
  return (await server.graphql(query)).manifests?.manifests;
}

it('counts a repeated intent once, and keeps its manifests out of the log', async () => {
  const deploymentId = 'prod/shop/repeat';
  const intent = { deploymentId, idempotencyKey: 'k', manifests: manifestsOf(configMap('web', 'a-setting')) };
  const first = await deployer.recordIntent({ ...intent, stack: 'shop', expectedRevision: 0 });
  expect(await deployer.recordIntent({ ...intent, stack: 'shop', expectedRevision: 0 })).toEqual(first);

  const events = await eventsOf(operator, deploymentId, first.cursor);
  expect(events.map(({ type }) => type)).toEqual(['IntentRecorded', 'WorkQueued']);
  expect(JSON.stringify(events)).not.toContain('a-setting');
  expect(await manifestsAt(deploymentId, 1)).toBe(intent.manifests);
  expect(await Array.fromAsync(operator.statusHistory(deploymentId))).toMatchObject([
    { phase: 'ACCEPTED' },
    { phase: 'WAITING_FOR_WORKER' },
  ]);
  expect(await operator.deploymentStatus(deploymentId)).toMatchObject({
    stack: 'shop',
    freshness: 'NEVER_OBSERVED',
  });
});

it('queues a task that was given no name', async () => {
  const deploymentId = 'prod/shop/unnamed';
  await deployer.recordIntent({ deploymentId });
  await deployer.recordIntent({ deploymentId, work: ['TASK'] });
  expect(await claim(deploymentId, 'TASK')).toMatchObject({ task: 'task', revision: 1 });
});

it('records who retried, cancelled, rolled back and retired, and why', async () => {
  const deploymentId = 'prod/shop/actions';
  const [one, two] = ['one', 'two'].map((value) => manifestsOf(configMap('web', value)));
  for (const manifests of [one, two]) await deployer.recordIntent({ deploymentId, manifests });
  const because = (why) => ({ deploymentId, why, onBehalfOf: 'user-7' });
  const statusAfter = ({ cursor }) => operator.deploymentStatus(deploymentId, { atLeast: cursor });

  expect(await statusAfter(await deployer.cancelDeployment(because('wrong branch')))).toMatchObject({
    reason: 'CANCELLED',
  });
  expect(await claim(deploymentId, 'APPLY')).toBeNull();
  await deployer.retryDeployment(because('right after all'));
  expect(await claim(deploymentId, 'APPLY')).toMatchObject({ revision: 2 });
  expect(await deployer.rollBackDeployment({ ...because('too slow'), toRevision: 1 })).toMatchObject({
    revision: 3,
  });
  expect(await manifestsAt(deploymentId, 3)).toBe(one);
  const { cursor } = await deployer.retireDeployment(because('replaced'));

  const explained = (await eventsOf(operator, deploymentId, cursor)).filter(({ data }) => data.why);
  const actor = { kind: 'USER', name: 'deployer', onBehalfOf: 'user-7' };
  expect(explained).toMatchObject(
    [
      'Revision 2 was cancelled: wrong branch',
      'Revision 2 was retried: right after all',
      'Revision 3 was declared, rolling back to 1: too slow',
      'The deployment was retired: replaced',
      'The deployment left the lists (retired): replaced',
    ].map((summary) => ({ summary, actor })),
  );
  expect(await Array.fromAsync(operator.deploymentStatuses({ ids: [deploymentId] }))).toEqual([]);
  expect(await Array.fromAsync(operator.revisions(deploymentId))).toHaveLength(3);
});

describe('bad input gets a coded error that names the field, and appends nothing', () => {
  const deploymentId = 'prod/shop/web';
  const KEPT = { deploymentId, idempotencyKey: 'used', work: ['BUILD'], source: 'abc' };
  const BAD = 'BAD_USER_INPUT';
  let lease, end;

  /** A repeat's cursor is the end of the stream itself, which never lags. */
  const endOfStream = async () => (await deployer.recordIntent(KEPT)).cursor;

  beforeAll(async () => {
    await deployer.recordIntent(KEPT);
    lease = await claim(deploymentId, 'BUILD');
    end = await endOfStream();
  });

  async function expectRefusal(request, code, field, words) {
    const error = await request.then(
      () => null,
      (refusal) => refusal,
    );
    expect(error).toMatchObject({ code, field });
    expect(error.message).toContain(words);
    expect(error.message).not.toContain('hunter2');
    expect(await endOfStream()).toBe(end);
  }

  const object = (apiVersion, kind, metadata = {}) => ({
    apiVersion,
    kind,
    metadata: { name: 'web', ...metadata },
  });
  const secret = { ...object('v1', 'Secret'), stringData: { password: 'hunter2' } };

  it.each([
    ['invalid YAML', 'kind: ConfigMap\ndata: [hunter2\nname: web', 'line 3'],
    ['an undefined alias', 'data: *hunter2', 'alias'],
    ['plain text', 'hunter2', 'not a Kubernetes object'],
    ['no objects', '# nothing\n---\n', 'no objects'],
    ['no name', manifestsOf({ apiVersion: 'v1', kind: 'ConfigMap' }), 'metadata.name'],
    ['one object twice', manifestsOf(configMap('web'), configMap('web')), 'twice'],
    [
      'two objects and no ---',
      'kind: ConfigMap\nmetadata: { name: a }\napiVersion: v1\n'.repeat(2),
      'two objects',
    ],
    ['a foreign namespace', manifestsOf(object('v1', 'Service', { namespace: 'bank' })), 'lives in shop'],
    ['a cluster-wide kind', manifestsOf(object('v1', 'Namespace')), 'whole cluster'],
    ['a Secret', manifestsOf(configMap('web'), secret), 'ExternalSecret'],
    [
      'a Secret in a list',
      manifestsOf({ apiVersion: 'v1', kind: 'List', items: [secret] }),
      'ExternalSecret',
    ],
  ])('manifests with %s', (_, manifests, words) =>
    expectRefusal(deployer.recordIntent({ deploymentId, manifests }), BAD, 'manifests', words),
  );

  it.each([
    [{ ...KEPT, source: 'other' }, 'CONFLICT', 'idempotencyKey', 'other content'],
    [{ expectedRevision: 0 }, 'CONFLICT', 'expectedRevision', 'is at revision 1'],
    [{ deploymentId: 'shop/web' }, BAD, 'deploymentId', 'cluster/namespace/name'],
    [{ source: 'https://me:hunter2@git.example/web' }, BAD, 'source', 'password'],
    [{ source: 'a\0b' }, BAD, 'input.source', 'NUL'],
    [{ stack: ' ' }, BAD, 'stack', 'empty'],
    [{ onBehalfOf: 'a\u001b[2Jb' }, BAD, 'onBehalfOf', 'control characters'],
    [{ images: ['web:1 web:2'] }, BAD, 'images', 'not an image'],
    [{ work: ['BUILD', 'TASK'] }, BAD, 'work', 'stands alone'],
    [{ work: ['TASK'], task: ' ' }, BAD, 'task', 'empty'],
    [{ task: 'backup', stack: 'shop' }, BAD, 'stack', 'task'],
    [{ deadlines: [{ name: 'bild', seconds: 1 }] }, BAD, 'deadlines', 'build'],
    [{ deadlines: [{ name: 'build', seconds: 0 }] }, BAD, 'deadlines', '1 or more'],
  ])('an intent with %j', (input, ...refusal) =>
    expectRefusal(deployer.recordIntent({ deploymentId, ...input }), ...refusal),
  );

  it.each([
    ['retryDeployment', {}, 'CONFLICT', 'deploymentId', 'under way'],
    ['cancelDeployment', { task: 'backup' }, 'NOT_FOUND', 'task', 'no open task'],
    ['rollBackDeployment', { toRevision: 7 }, 'NOT_FOUND', 'toRevision', 'no revision 7'],
    ['retireDeployment', { deploymentId: 'prod/shop/wbe' }, 'NOT_FOUND', 'deploymentId', 'not known'],
  ])('%s with %j', (action, input, ...refusal) =>
    expectRefusal(deployer[action]({ deploymentId, ...input }), ...refusal),
  );

  it.each([
    [{ leaseSeconds: 0 }, 'leaseSeconds', 'from 1 to 3600'],
    [{ waitSeconds: 61 }, 'waitSeconds', 'from 0 to 60'],
    [{ worker: '' }, 'worker', 'empty'],
    [{ revision: 1 }, 'revision', 'needs deploymentId'],
    [{ task: 'backup' }, 'task', 'kind: TASK'],
    [{ cluster: 'test', deploymentId }, 'deploymentId', 'not in the cluster'],
  ])('a claim with %j', (input, ...refusal) =>
    expectRefusal(worker.claimWork({ kind: 'BUILD', worker: 'a', ...input }), BAD, ...refusal),
  );

  it.each([
    [{ logUrl: 'build.log' }, 'logUrl', 'http or https'],
    [{ logUrl: 'https://hunter2@ci.example/7' }, 'logUrl', 'users see it'],
    [{ outcome: 'SUCCEEDED', artifact: '' }, 'artifact', 'empty'],
  ])('a report with %j', (input, ...refusal) =>
    expectRefusal(
      worker.reportProgress({ leaseToken: lease.token, outcome: 'FAILED', ...input }),
      BAD,
      ...refusal,
    ),
  );

  it.each([
    ['made up', () => 'no-such-lease'],
    ['cut short', () => lease.token.slice(0, -4)],
    ['wrong in its secret', () => `${lease.token.slice(0, -8)}MDAwMDAw`],
  ])('a lease token that is %s', async (_, token) => {
    const unknown = 'not a lease';
    await expectRefusal(worker.renewLease(token()), 'NOT_FOUND', 'token', unknown);
    await expectRefusal(
      worker.reportProgress({ leaseToken: token(), outcome: 'FAILED' }),
      'NOT_FOUND',
      'leaseToken',
      unknown,
    );
  });
});
