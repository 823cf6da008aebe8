import { readFileSync } from 'node:fs';
import { parse, print, separateOperations } from 'graphql';
import { elapsedMs, median, quantile, repeat } from '../support/report.js';

const REQUESTS = 7;
const DEEP_ROWS = 5000;
/** The console's window, and its longest skip. */
const [WINDOW, SKIP] = [150, 1000];

const OVERVIEW = Object.fromEntries(
  Object.entries(
    separateOperations(
      parse(
        readFileSync(new URL('../../apps/console/src/overview/overview.graphql', import.meta.url), 'utf8'),
      ),
    ),
  ).map(([name, document]) => [name, print(document)]),
);

const ONE_STATUS =
  'query ($id: ID!) { deploymentStatus(id: $id) { id phase reason health message podsReady staleAt } }';

export const timeOf = async (request, times = REQUESTS) =>
  median(await repeat(times, () => elapsedMs(request)));

export function oneStatus({ candor, agents }) {
  const agent = agents[Math.floor(Math.random() * agents.length)];
  const { namespace, name } = agent.reports[Math.floor(Math.random() * agent.reports.length)];
  return candor.graphql(ONE_STATUS, { id: `${agent.cluster}/${namespace}/${name}` });
}

/** By name: each request that the console's overview makes, with the console's own documents. */
export async function overviewRequests({ candor, agents }) {
  const ask = (name, variables) => () => candor.graphql(OVERVIEW[name], variables);
  const cursorAt = async (name, variables, rows) => {
    let after = null;
    for (let left = rows; left > 0; left -= SKIP)
      after =
        Object.values(await ask(name, { ...variables, first: SKIP, after })())[0].pageInfo.endCursor ?? after;
    return after;
  };
  const rows = Math.min(DEEP_ROWS, (agents.length * agents[0].reports.length) / 8);
  const [by, first] = ['STACK', WINDOW];
  const filters = {
    '': {},
    ', of a search': { search: agents[0].reports.at(-2).name },
    ', needing attention': { needsAttention: true },
    ', of a cluster': { cluster: agents.at(-1).cluster },
  };
  const [deep, deepStacks] = [
    await cursorAt('SkipDeployments', {}, rows),
    await cursorAt('SkipGroups', { by }, rows),
  ];
  return {
    ...Object.fromEntries(
      Object.entries(filters).flatMap(([words, filter]) => [
        [`rows${words}`, ask('DeploymentRows', { filter, first })],
        // The console asks for these in any state.
        ...(filter.needsAttention
          ? []
          : [
              [`summary${words}`, ask('Summary', { filter })],
              [`stacks${words}`, ask('GroupRows', { by, filter, first })],
            ]),
      ]),
    ),
    clusters: ask('GroupRows', { by: 'CLUSTER', first }),
    'a skip of rows': ask('SkipDeployments', { first: SKIP, after: deep }),
    'a deep page of rows': ask('DeploymentRows', { first, after: deep }),
    'a skip of stacks': ask('SkipGroups', { by, first: SKIP, after: deepStacks }),
    'a deep page of stacks': ask('GroupRows', { by, first, after: deepStacks }),
  };
}

/** What the overview asks for a tenant, under a scope with its cluster and one without. Gives the slower. */
export async function tenantMs(candor, tokens) {
  const load = (token) => async () => {
    await candor.graphql(OVERVIEW.DeploymentRows, { first: WINDOW }, token);
    await candor.graphql(OVERVIEW.Summary, {}, token);
  };
  const times = [];
  for (const token of tokens) times.push(await timeOf(load(token), 10 * REQUESTS));
  return Math.max(...times);
}

/** Each is repeated under aliases until one more would be refused. */
const COSTLY = {
  'searches that match all':
    'healthGroups(by: STACK, filter: { search: "a" }, first: 1000) { totalCount nodes { name podsReady } }',
  'counts of all pods': 'podStatuses(filter: { ready: true }, first: 1) { totalCount }',
  'full pages': `deploymentStatuses(first: 1000) { nodes { id message resources { kind name } operator { provenance rawText } } }`,
  reports: `report(from: "${new Date(Date.now() - 7 * 86_400_000).toISOString()}", to: "${new Date().toISOString()}", by: STACK) { totalCount }`,
};

/** By name: the p99 of one status while another token sends that query without pause. */
export async function underCostlyQueries(fleet, seconds) {
  const { candor } = fleet;
  const token = await candor.createToken(['OPERATOR']);
  const results = {};
  for (const [name, field] of Object.entries(COSTLY)) {
    const queryOf = (times) =>
      `{ ${Array.from({ length: times }, (_, alias) => `q${alias}: ${field}`).join(' ')} }`;
    let [aliases, running] = [100, true];
    const load = (async () => {
      for (let giveUpAt = Infinity; performance.now() < giveUpAt;) {
        const code = await candor.fire(queryOf(aliases), token);
        if (code === 'LIMIT_EXCEEDED' && aliases > 1) aliases -= 1;
        else if (code && code !== 'UNAVAILABLE') throw new Error(`The query of ${name} got ${code}`);
        else giveUpAt = Math.min(giveUpAt, performance.now() + seconds * 1000);
      }
    })().finally(() => (running = false));
    const times = [];
    while (running) times.push(await elapsedMs(() => oneStatus(fleet)));
    await load;
    results[name] = { p99: quantile(times, 0.99), slowest: quantile(times, 1) };
  }
  return results;
}
