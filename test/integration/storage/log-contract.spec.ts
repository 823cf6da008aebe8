import { openStore } from '#database/store';
import { EventStoreLog } from '#events/eventstore/eventstore-log';
import { describeWithDocker, startEventStoreContainer } from '../../support/eventstore-container.js';
import { startEventStore } from '../../support/eventstore-server.js';
import { describeLogContract } from '../../support/log-contract.js';
import { describeWithPgBouncer, startPgBouncer } from '../../support/postgres-pgbouncer.js';
import { createTestDatabase, describeWithPostgres } from '../../support/postgres.js';
import { scratchFolder } from '../../support/scratch.js';

const scratch = scratchFolder();
const atOnce = () => undefined;

/** Both open together, so that their migrations race as those of replicas do. */
async function twoStores(databaseUrl: string, cleanUp: () => Promise<unknown>) {
  const stores = await Promise.all([1, 2].map(() => openStore({ databaseUrl, dataDir: scratch() })));
  const close = () => Promise.all(stores.map((store) => store.close())).then(cleanUp);
  return { log: stores[0].log, peer: stores[1].log, scavenge: atOnce, close };
}

async function twoClients(server: { url: string; stop(): Promise<unknown> }) {
  const [log, peer] = await Promise.all([1, 2].map(() => EventStoreLog.open(server.url)));
  return { log, peer, close: () => Promise.all([log.close(), peer.close()]).then(() => server.stop()) };
}

describeLogContract('PGlite', async () => ({
  ...(await openStore({ dataDir: scratch('data') })),
  scavenge: atOnce,
}));

describeWithPostgres('with PostgreSQL', () => {
  describeLogContract('PostgreSQL', async () => {
    const database = await createTestDatabase();
    return twoStores(database.url, database.drop);
  });
});

describeWithPgBouncer('with PgBouncer', () => {
  describeLogContract('PostgreSQL through PgBouncer in transaction mode', async () => {
    const database = await createTestDatabase();
    const pooler = await startPgBouncer(database.url);
    return twoStores(pooler.url, () => pooler.stop().then(database.drop));
  });
});

describeLogContract('the EventStoreDB test server', async () => {
  const server = await startEventStore();
  server.records.writeForeign('orders-1', 100);
  return { ...(await twoClients(server)), scavenge: () => server.records.scavenge() };
});

describeWithDocker('with Docker', () => {
  describeLogContract('a real EventStoreDB', async () => twoClients(await startEventStoreContainer()));
});
