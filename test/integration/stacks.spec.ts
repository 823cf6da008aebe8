import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { ListGroups, ListGroupsHandler } from '#api/health/list-groups.query';
import { LONG_TRANSACTION } from '#database/database';
import { openStore } from '#database/store';
import { HOUR_MS } from '#domain/time';
import { readProjected } from '#read-models/statuses/clusters';
import { caughtUp } from '../support/caught-up.js';
import { badRolloutReport, crashLoopReport, healthyReport } from '../support/observations.js';
import { hasPostgres, queryOnce } from '../support/postgres.js';
import { TestReporter } from '../support/reporter.js';
import { scratchFolder } from '../support/scratch.js';
import { startServer, type TestServer } from '../support/server.js';

const PAGE = `query ($filter: DeploymentFilter, $first: Int, $after: String) {
  page: healthGroups(by: STACK, filter: $filter, first: $first, after: $after) {
    totalCount pageInfo { hasNextPage endCursor } nodes { name health deploymentCount }
  }
}`;
const inScratch = scratchFolder();

// The embedded database has no pg_trgm.
describe.each(hasPostgres ? ['PostgreSQL', 'the embedded database'] : ['the embedded database'])(
  'stacks in %s',
  (kind) => {
    let server: TestServer;
    beforeAll(async () => {
      const env = kind === 'PostgreSQL' ? {} : { CANDOR_DATA_DIR: inScratch('data') };
      server = await startServer({ env: { CANDOR_STALE_AFTER: '1h', ...env } });
      const agent = await TestReporter.register(server, 'prod');
      await agent.snapshot([
        ...['a', 'b', 'c', 'd', 'e'].map((namespace) => healthyReport({ namespace })),
        crashLoopReport({ namespace: 'd', name: 'cart' }),
        healthyReport({ namespace: 'e', name: 'cart-db' }),
      ]);
      await agent.report([badRolloutReport({ namespace: 'b' })]);
      await caughtUp(server);
    });
    afterAll(() => server?.stop());

    async function walk(filter, first: number) {
      const seen = [];
      for (let after = null; ;) {
        const { page } = await server.graphql(PAGE, { filter, first, after });
        seen.push(
          ...page.nodes.map(({ name, health, deploymentCount }) => `${name} ${health} ${deploymentCount}`),
        );
        if (!page.pageInfo.hasNextPage) return [page.totalCount, ...seen];
        after = page.pageInfo.endCursor;
      }
    }

    it.each([1, 2, 3, 10])('lists each once, worst first, in pages of %i', async (first) => {
      expect(await walk({}, first)).toEqual([
        5,
        'prod/d FAILING 2',
        'prod/b DEGRADED 1',
        'prod/a HEALTHY 1',
        'prod/c HEALTHY 1',
        'prod/e HEALTHY 2',
      ]);
    });

    it.each([
      [{ search: 'CART' }, [2, 'prod/d FAILING 1', 'prod/e HEALTHY 1']],
      [{ search: 'c_rt' }, [0]],
      [{ search: '%' }, [0]],
      [{ search: 'web', namespace: 'd' }, [1, 'prod/d HEALTHY 1']],
      [{ phase: ['FAILED'] }, [2, 'prod/d FAILING 1', 'prod/b DEGRADED 1']],
    ])('ranks by the deployments that match %j', async (filter, wanted) => {
      expect(await walk(filter, 1)).toEqual(wanted);
    });

    (kind === 'PostgreSQL' ? it : it.skip)(
      'gives a page of one instant, though the projector commits meanwhile',
      async () => {
        const url = server.env.CANDOR_DATABASE_URL;
        const store = await openStore({ databaseUrl: url, dataDir: '' });
        const interrupted = (sql) => ({
          query: (text, values) =>
            sql
              .query(text, values)
              .finally(() => queryOnce(url, `UPDATE read_models.deployments SET phase = 'UNKNOWN'`)),
        });
        const database = {
          ...interrupted(store.database),
          transaction: (work, options) =>
            store.database.transaction((sql) => work(interrupted(sql)), { ...options, ...LONG_TRANSACTION }),
        };
        const ages = { ...(await readProjected(store.database)), now: Date.now(), staleAfterMs: HOUR_MS };
        const groups = await new ListGroupsHandler(database, { read: () => ages }).execute(
          new ListGroups({ by: 'STACK', filter: { phase: ['FAILED'] } }, []),
        );
        expect(await groups.nodes().finally(() => store.close())).toMatchObject([
          { name: 'prod/d', health: 'FAILING', deploymentCount: 1 },
          { name: 'prod/b', health: 'DEGRADED', deploymentCount: 1 },
        ]);
      },
    );
  },
);
