import { once } from 'node:events';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import WebSocket from 'ws';
import { eventually } from '../../support/eventually.js';
import { healthyReport } from '../../support/observations.js';
import { TestReporter } from '../../support/reporter.js';
import { startServer, type TestServer } from '../../support/server.js';

const CHANGES = 'subscription { deploymentStatusChanged { id } }';
const REPORT =
  'mutation ($input: DeploymentReportInput!) { reportDeploymentStatuses(input: $input) { appended } }';

let server: TestServer;
beforeAll(async () => {
  server = await startServer({
    env: {
      CANDOR_MAX_BODY_BYTES: '2000000',
      CANDOR_MAX_QUERY_COST: '3000',
      CANDOR_MAX_REQUESTS_PER_SECOND: '10',
      CANDOR_MAX_SUBSCRIPTIONS: '2',
      CANDOR_SLOW_SUBSCRIBER_AFTER: '1s',
      CANDOR_METRICS_PUBLIC: 'true',
    },
  });
});
afterAll(() => server?.stop());

async function post(body: string | Buffer, headers = {}) {
  const response = await fetch(`${server.url}/graphql`, {
    method: 'POST',
    headers: { 'content-type': 'application/json', authorization: `Bearer ${server.adminToken}`, ...headers },
    body,
  });
  return { status: response.status, headers: response.headers, ...JSON.parse(await response.text()) };
}

/** A socket of its own token, which it gives in the header. */
async function openSocket() {
  const headers = { authorization: `Bearer ${await server.createToken({ roles: ['VIEWER'] })}` };
  const socket = new WebSocket(`${server.url}/graphql`, 'graphql-transport-ws', { headers });
  const received: { id?: string; type: string; payload?: unknown }[] = [];
  socket.on('message', (data) => received.push(JSON.parse(String(data))));
  const send = (message: object) => socket.send(JSON.stringify(message));
  await once(socket, 'open');
  send({ type: 'connection_init' });
  await eventually(() => received.some(({ type }) => type === 'connection_ack'));
  const subscribe = (id: string, query: string) => send({ id, type: 'subscribe', payload: { query } });
  const answer = (id: string) => eventually(() => received.find((message) => message.id === id) ?? null);
  return { socket, send, subscribe, answer };
}

const metric = async (name: string) =>
  Number(new RegExp(`^${name} (\\d+)$`, 'm').exec(await (await fetch(`${server.url}/metrics`)).text())?.[1]);

describe('a bad request', () => {
  const query = (text: string, variables = {}) => JSON.stringify({ query: text, variables });
  const at = 'query ($at: DateTime) { deploymentStatus(id: "a/b/c", at: $at) { id } }';

  it.each([
    ['{"query":', /^body: is not JSON/],
    ['', /^body: is not JSON/],
    ['[]', /^body: must be one JSON object/],
    [Buffer.from([0xff, 0xfe]), /^body: is not UTF-8/],
    ['{"query": 1}', /^query: must be a string/],
    [query('{ nothing }'), /^Cannot query field "nothing"/],
    [query(CHANGES), /needs a WebSocket/],
    [query(at, { at: '2026-02-30T00:00:00Z' }), /RFC 3339/],
    [query(at, { at: '2026-03-01T14:02:00' }), /RFC 3339/],
    [query('query ($s: String!) { stackHealth(stack: $s) { stack } }', { s: 'a\0' }), /^s: holds a NUL/],
  ])('%s gets its cause and a code', async (body, cause) => {
    expect(await post(body)).toMatchObject({
      status: 400,
      errors: [{ message: expect.stringMatching(cause), extensions: { code: 'BAD_USER_INPUT' } }],
    });
  });

  it('of another content type is told which to use', async () => {
    const { errors } = await post('{ viewer { name } }', { 'content-type': 'text/plain' });
    expect(errors[0].message).toBe('Content-Type: must be application/json');
  });

  it('is logged under the correlation id that its caller gave', async () => {
    const { headers, errors } = await post('{', { 'x-correlation-id': 'pipeline-42' });
    expect([headers.get('x-correlation-id'), errors[0].extensions.correlationId]).toEqual([
      'pipeline-42',
      'pipeline-42',
    ]);
    const line = await eventually(
      () => server.output.stderr.split('\n').find((each) => each.includes('pipeline-42')) ?? null,
    );
    expect(JSON.parse(line)).toMatchObject({ level: 'info', caller: 'admin', code: 'BAD_USER_INPUT' });
  });
});

it("puts a caller's correlation id on the events that it writes", async () => {
  const query = 'mutation { recordIntent(input: { deploymentId: "prod/shop/traced" }) { revision } }';
  await post(JSON.stringify({ query }), { 'x-request-id': 'pipeline-43' });
  await eventually(async () => {
    const { events } = await server.graphql(
      '{ events(filter: { correlationId: "pipeline-43" }) { nodes { type } } }',
    );
    expect(events.nodes).toContainEqual({ type: 'IntentRecorded' });
  });
});

describe('a compiled query', () => {
  it('answers as it did before it was compiled, for each operation and each role', async () => {
    const text =
      'query A { viewer { name } } query B { server { projector { __typename } } podStatuses(first: 0, filter: { cluster: "none" }) { totalCount } }';
    const authorization = `Bearer ${await server.createToken({ name: 'reader', roles: ['VIEWER'] })}`;
    const run = async (operationName: string, headers = {}) =>
      (await post(JSON.stringify({ query: text, operationName }), headers)).data;
    for (let round = 0; round < 5; round++) {
      expect(await run('B')).toEqual({
        server: { projector: { __typename: 'ProjectorStatus' } },
        podStatuses: { totalCount: 0 },
      });
      expect(await run('B', { authorization })).toEqual({
        server: { projector: null },
        podStatuses: { totalCount: 0 },
      });
      expect(await run('A', { authorization })).toEqual({ viewer: { name: 'reader' } });
    }
  });
});

describe('limits', () => {
  it('refuse a large body with an answer that the sender can read', async () => {
    expect(await post(' '.repeat(20_000_000))).toMatchObject({
      status: 413,
      errors: [{ extensions: { code: 'LIMIT_EXCEEDED', reason: 'BODY_SIZE' } }],
    });
  });

  it.each([
    ['DEPTH', `{ __type(name: "Query") { ${'ofType { '.repeat(19)} name ${'}'.repeat(20)} }`, {}],
    ['ALIASES', `{ ${Array.from({ length: 101 }, (_, at) => `a${at}: __typename`)} }`, {}],
    ['PAGE_SIZE', '{ deploymentStatuses(first: 1001) { totalCount } }', {}],
    ['COST', '{ deploymentStatuses(first: 1000) { nodes { id name phase } } }', {}],
    ['BATCH_SIZE', REPORT, { input: { deployments: Array(10_001).fill({}) } }],
    ['BATCH_SIZE', REPORT, { input: { deployments: [{ pods: Array(10_001).fill({}) }] } }],
    [
      'COST',
      `{ ${Array.from({ length: 100 }, (_, at) => `a${at}: healthGroups(by: STACK, first: 1) { totalCount }`)} }`,
      {},
    ],
  ])(
    'refuse a request with the reason %s, over HTTP and a socket alike',
    async (reason, query, variables) => {
      const refusal = [{ extensions: { code: 'LIMIT_EXCEEDED', reason } }];
      expect((await server.request(query, variables)).errors).toMatchObject(refusal);
      const { socket, send, answer } = await openSocket();
      send({ id: '1', type: 'subscribe', payload: { query, variables } });
      const { payload } = await answer('1');
      expect(payload.errors ?? payload).toMatchObject(refusal);
      socket.terminate();
    },
  );

  it('close a socket for a message that is too large, or when its token has too many', async () => {
    const { socket } = await openSocket();
    socket.send(' '.repeat(2 ** 20 + 1));
    expect((await once(socket, 'close'))[0]).toBe(1009);

    const token = await server.createToken({ roles: ['VIEWER'] });
    const open = () => server.subscribe(CHANGES, {}, token);
    const kept = [await open(), await open()];
    const third = await open();
    expect(await eventually(() => third.closed)).toEqual({
      code: 1013,
      reason: 'LIMIT_EXCEEDED: This token may have 2 sockets open',
    });
    expect(kept.map(({ closed }) => closed)).toEqual([null, null]);
    for (const each of kept) each.close();
  });

  it('slow one token down, and no other', async () => {
    const token = await server.createToken({ roles: ['VIEWER'] });
    const refused = await eventually(async () => {
      const answers = await Promise.all(
        Array.from({ length: 60 }, () => server.request('{ __typename }', {}, token)),
      );
      return answers.find(({ status }) => status !== 200) ?? null;
    });
    expect(refused).toMatchObject({
      status: 429,
      errors: [{ extensions: { code: 'LIMIT_EXCEEDED', reason: 'RATE' } }],
    });
    expect((await server.request('{ __typename }')).status).toBe(200);
  });

  it("validate and count a token's subscriptions, and free the place of one that ends", async () => {
    const { socket, send, subscribe, answer } = await openSocket();
    subscribe('invalid', 'subscription { deploymentStatusChanged { nothing } }');
    for (const id of ['1', '2', '3']) subscribe(id, CHANGES);
    expect(await answer('invalid')).toMatchObject({
      type: 'error',
      payload: [{ extensions: { code: 'BAD_USER_INPUT' } }],
    });
    expect(await answer('3')).toMatchObject({
      type: 'error',
      payload: [{ extensions: { reason: 'SUBSCRIPTIONS' } }],
    });
    send({ id: '1', type: 'complete' });
    await eventually(async () => (await metric('candor_api_subscriptions')) === 1);
    subscribe('4', '{ __typename }');
    expect(await answer('4')).toMatchObject({ type: 'next', payload: { data: { __typename: 'Query' } } });
    socket.terminate();
    await eventually(async () => (await metric('candor_api_subscriptions')) === 0);
  });

  it('drop a subscriber that stops reading, and keep one that reads', async () => {
    // Long aliases make each change 50 kB, so that the changes overflow the kernel's buffers too.
    const bulky = Array.from({ length: 50 }, (_, at) => `${'a'.repeat(1000)}${at}: id`).join(' ');
    const { socket, subscribe, answer } = await openSocket();
    subscribe('slow', `subscription { deploymentStatusChanged { ${bulky} } }`);
    subscribe('after', '{ server { time } }');
    await answer('after');
    socket.pause();
    const reader = await server.subscribe(CHANGES);

    const reporter = await TestReporter.register(server, 'busy');
    await reporter.snapshot(
      Array.from({ length: 400 }, (_, at) => healthyReport({ name: `web-${at}`, replicas: 1 })),
    );
    await eventually(async () => (await metric('candor_api_slow_subscribers_total')) === 1);
    await eventually(
      () => new Set(reader.results.map((result) => result.deploymentStatusChanged.id)).size === 400,
    );
    expect([reader.closed, await metric('candor_api_subscriptions')]).toEqual([null, 1]);
    socket.terminate();
  });
});
