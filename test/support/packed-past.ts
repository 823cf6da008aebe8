import { packOld } from '#retention/pack-old';
import { caughtUp } from './caught-up.js';
import { mutate } from './mutations.js';
import { crashLoopReport, healthyReport, startingReport } from './observations.js';
import { TestReporter } from './reporter.js';
import type { TestServer } from './server.js';
import { nextInstant, trimContext } from './trim.js';

const APPS = ['shop', 'acme-private'].flatMap((namespace) =>
  ['web', 'api', 'cart', 'mail', 'search'].map((name) => ({ namespace, name })),
);
const QUIET = { namespace: 'shop', name: 'quiet' };
const GONE = { namespace: 'shop', name: 'gone' };
const ROUNDS = 24;

export const IDS = ['shop/web', 'shop/quiet', 'shop/gone', 'shop/built', 'acme-private/api'].map(
  (id) => `prod/${id}`,
);

export const NEIGHBOURS = [...APPS, QUIET].filter(({ namespace }) => namespace === 'shop');

/** Releases enough for several packs of each table, with silences, intents and a refusal among them. Gives four instants of it. */
export async function liveLongPast(server: TestServer) {
  const agent = await TestReporter.register(server, 'prod');
  const other = await TestReporter.register(server, 'edge');
  await agent.snapshot([...APPS, QUIET, GONE].map(healthyReport));
  await other.snapshot([healthyReport()]);
  const instants: number[] = [];
  let leaseToken;
  for (let version = 2; version <= ROUNDS; version += 1) {
    for (const report of [startingReport, crashLoopReport, healthyReport])
      await agent.report(APPS.map((app) => report({ ...app, version, at: Date.now() })));
    await other.report([healthyReport({ version })]);
    const deploymentId = 'prod/shop/built';
    const deadlines = [{ name: 'noWorker', seconds: 3600 }];
    await mutate(server, 'recordIntent', {
      deploymentId,
      source: `commit-${version}`,
      work: ['BUILD'],
      deadlines,
      onBehalfOf: `customer-${version % 2}`,
    });
    if (version === 3)
      leaseToken = await mutate(server, 'claimWork', {
        kind: 'BUILD',
        deploymentId,
        worker: 'late',
        leaseSeconds: 3600,
      });
    if (version === 4)
      await mutate(server, 'reportProgress', { leaseToken, outcome: 'SUCCEEDED', artifact: 'built:1' });
    if (version === 10) await agent.report([], { removed: ['shop/gone'] });
    if (version % 6 === 0) {
      await mutate(server, 'reportContactLost', { cluster: 'prod', epoch: agent.epoch, detail: 'refused' });
      await agent.confirm();
      instants.push(await nextInstant(server));
    }
  }
  await caughtUp(server);
  return instants;
}

/** Packs all that fills a pack, so that a test need not wait for it to grow old. */
export async function packAll(server: TestServer) {
  await caughtUp(server);
  const context = await trimContext(server);
  await packOld(context, Date.now() + 60_000).finally(() => context.close());
}

/** Every page of a list. */
export async function walk(server: TestServer, field: string, args: string, fields: string, token?: string) {
  const query = `query ($after: String) { list: ${field}(${args}, after: $after) { nodes { ${fields} } pageInfo { hasNextPage endCursor } } }`;
  const nodes = [];
  for (let pageInfo = { hasNextPage: true, endCursor: null }; pageInfo.hasNextPage;) {
    const { list } = await server.graphql(query, { after: pageInfo.endCursor }, token);
    nodes.push(...list.nodes);
    pageInfo = list.pageInfo;
  }
  return nodes;
}
