import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { clientFor, eventsOf } from '../../support/lifecycle.js';
import { createTestDatabase, describeWithPostgres } from '../../support/postgres.js';
import { startServer } from '../../support/server.js';

const WORKERS = 50;
const upTo = (count) => Array.from({ length: count }, (_, index) => index + 1);

describeWithPostgres('two API processes on one PostgreSQL', () => {
  const servers = [];
  let database, clients;

  beforeAll(async () => {
    database = await createTestDatabase();
    const env = { CANDOR_DATABASE_URL: database.url };
    await Promise.all(
      ['serve', 'api'].map(async (command) => servers.push(await startServer({ command, env }))),
    );
    clients = await Promise.all(servers.map((server) => clientFor(server, 'ADMIN')));
  });

  afterAll(async () => {
    await Promise.all(servers.map((server) => server.stop()));
    await database?.drop();
  });

  /** All at once, half through each process. */
  const race = (count, act) => Promise.all(upTo(count).map((index) => act(clients[index % 2], index)));
  const claimAs = (index, more) => ({ kind: 'BUILD', worker: `w${index}`, leaseSeconds: 3600, ...more });

  it('give 50 racing workers 100 builds, each of them once', async () => {
    const polls = race(WORKERS, (client, index) =>
      client.claimWork(claimAs(index, { cluster: 'many', waitSeconds: 60 })),
    );
    const receipts = await race(2 * WORKERS, (client, index) =>
      client.recordIntent({ deploymentId: `many/shop/app-${index}`, work: ['BUILD'], source: 'abc' }),
    );
    const leases = [
      ...(await polls),
      ...(await race(WORKERS, (client, index) =>
        client.claimWork(claimAs(index, { cluster: 'many', waitSeconds: 60 })),
      )),
    ];
    const idsOf = (list) => list.map(({ deploymentId }) => deploymentId).sort();
    expect(idsOf(leases)).toEqual(idsOf(receipts));

    // Each lease goes to the process that did not give it.
    const reports = await race(leases.length, (client, index) =>
      client.reportProgress({ leaseToken: leases[index % leases.length].token, outcome: 'SUCCEEDED' }),
    );
    expect(reports.filter(({ accepted }) => !accepted)).toEqual([]);
  });

  it.each([
    ['from the queue', 'queue', {}],
    ['by name', 'named', { deploymentId: 'named/shop/web', revision: 1 }],
  ])('give one build to one of 50 workers that ask for it %s', async (_, cluster, named) => {
    await clients[0]
      .recordIntent({ deploymentId: `${cluster}/shop/web`, work: ['BUILD'] })
      .then(({ deploymentId, cursor }) => clients[0].deploymentStatus(deploymentId, { atLeast: cursor }));
    const leases = await race(WORKERS, (client, index) =>
      client.claimWork(claimAs(index, { cluster, ...named })),
    );
    expect(leases.filter(Boolean)).toMatchObject([{ revision: 1, attempt: 1 }]);
  });

  it('give racing intents distinct revisions, and leave work for the last alone', async () => {
    const deploymentId = 'intents/shop/web';
    const receipts = await race(50, (client, index) =>
      client.recordIntent({ deploymentId, work: ['BUILD'], source: `s${index}` }),
    );
    expect(receipts.map(({ revision }) => revision).sort((a, b) => a - b)).toEqual(upTo(50));

    const last = receipts.findIndex(({ revision }) => revision === 50);
    const events = await eventsOf(clients[0], deploymentId, receipts[last].cursor);
    expect(events.filter(({ type }) => type === 'WorkCancelled').map(({ revision }) => revision)).toEqual(
      upTo(49),
    );
    expect(await clients[1].claimWork(claimAs(0, { deploymentId }))).toMatchObject({
      revision: 50,
      source: `s${last + 1}`,
    });
  });

  it('give racing repeats of one intent one revision', async () => {
    const receipts = await race(20, (client) =>
      client.recordIntent({ deploymentId: 'repeats/shop/web', idempotencyKey: 'k' }),
    );
    expect(receipts.map(({ revision }) => revision)).toEqual(Array(20).fill(1));
  });

  it('let one of the racing intents that expect a revision through', async () => {
    const outcomes = await race(20, (client) =>
      client.recordIntent({ deploymentId: 'expected/shop/web', expectedRevision: 0 }).then(
        ({ revision }) => revision,
        ({ code }) => code,
      ),
    );
    expect(outcomes.sort()).toEqual([1, ...Array(19).fill('CONFLICT')]);
  });
});
