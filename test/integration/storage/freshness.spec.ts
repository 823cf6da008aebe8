import { afterAll, beforeAll, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { openPostgres } from '#database/connection/open-postgres';
import { emptyProjectedCluster } from '#domain/cluster/projected-cluster';
import { unfoldableStatus } from '#domain/freshness/transition';
import { Tallies } from '#engine/fold/tallies';
import { pageById, pageWorstFirst, presentAt, rankOf } from '#read-models/statuses/statuses';
import { rollUpSelection, tally } from '#read-models/statuses/tallies';
import { headline } from '../../../apps/console/src/overview/headline.js';
import { attentionOf, totalOf } from '../../../apps/console/src/status/present.js';
import { createTestDatabase, describeWithPostgres } from '../../support/postgres.js';

const NOW = 1_000_000;
const CLUSTERS = ['a', 'b', 'unknown'];
const PHASES = ['RUNNING', 'BUILDING', 'UNKNOWN'];
const HEALTHS = ['HEALTHY', 'FAILING', 'UNKNOWN'];

/** On both sides of the limit, on it, and in the future. */
const sourceTime = fc.constantFrom(0, 0, 0, 29_999, 30_000, 30_001, -6000).map((ageMs) => NOW - ageMs);
const anyAges = fc.tuple(sourceTime, sourceTime, sourceTime).map(([projectedThrough, ...confirmed]) => ({
  now: NOW,
  staleAfterMs: 30_000,
  projectedThrough,
  clusters: new Map(
    confirmed.map((confirmedAt, at) => [
      CLUSTERS[at],
      { ...emptyProjectedCluster(CLUSTERS[at]), agent: {}, confirmedAt },
    ]),
  ),
}));
const anyStatuses = fc
  .array(
    fc.record({
      cluster: fc.constantFrom(...CLUSTERS),
      phase: fc.constantFrom(...PHASES),
      health: fc.constantFrom(...HEALTHS),
      needsCluster: fc.boolean(),
      shouldServe: fc.boolean(),
      validUntil: fc.constantFrom(null, NOW - 1, NOW, NOW + 1),
      removed: fc.constantFrom(false, false, true),
    }),
    { maxLength: 9 },
  )
  .map((all) =>
    all.map((fields, at) => ({
      ...unfoldableStatus(`${fields.cluster}/shop/${at}`, null, 0, { id: 'e', error: '' }),
      ...fields,
      // Nothing runs in a cluster that has never reported.
      ...(fields.cluster === 'unknown' && fields.phase === 'RUNNING' && { phase: 'BUILDING' }),
    })),
  );

const keyOf = ({ phase, health, needsAttention }) => `${phase} ${health} ${needsAttention}`;

describeWithPostgres('the copies of the freshness rule in SQL', () => {
  let created, database;
  beforeAll(async () => {
    created = await createTestDatabase();
    database = await openPostgres(created.url);
  });
  afterAll(async () => {
    await database?.close();
    await created?.drop();
  });

  async function fill(table: string, rows: object[]) {
    await database.query(`DELETE FROM read_models.${table}`);
    await database.query(
      `INSERT INTO read_models.${table} SELECT * FROM json_populate_recordset(null::read_models.${table}, $1)`,
      [JSON.stringify(rows)],
    );
  }

  async function store(statuses) {
    const tallies = new Tallies();
    for (const status of statuses) tallies.move(status.cluster, null, { status, podsReady: 0 });
    await fill('tallies', tallies.rows());
    const unused = {
      namespace: 'shop',
      pods_blind: false,
      pods_ready: 0,
      pods_total: 0,
      template_revisions: '{}',
    };
    await fill(
      'deployments',
      statuses.map((status) => ({
        ...status,
        ...unused,
        needs_cluster: status.needsCluster,
        should_serve: status.shouldServe,
        valid_until: status.validUntil,
        status: JSON.stringify(status),
      })),
    );
  }

  it('filter and count as `present` shows each status', () =>
    fc.assert(
      fc.asyncProperty(
        anyStatuses,
        anyAges,
        fc.subarray(PHASES),
        fc.subarray(HEALTHS),
        fc.constantFrom(null, true, false),
        async (statuses, ages, phases, healths, needsAttention) => {
          await store(statuses);
          const filter = {
            phase: phases.length ? phases : null,
            health: healths.length ? healths : null,
            needsAttention,
          };
          const shown = statuses
            .filter(({ removed }) => !removed)
            .map((status) => presentAt(ages, status))
            .filter((status) => status.needsAttention === (needsAttention ?? status.needsAttention))
            .filter(
              ({ phase, health }) =>
                (filter.phase ?? PHASES).includes(phase) && (filter.health ?? HEALTHS).includes(health),
            );

          const selection = { filter, scopes: [], ages };
          const listed = await pageById(database, selection, '', 100);
          expect(listed.map(({ id }) => id)).toEqual(shown.map(({ id }) => id).sort());
          const rollUp = await rollUpSelection(database, selection);
          const ordered = await pageWorstFirst(database, selection, rollUp, null, 100);
          const inOrder = shown.toSorted((a, b) => rankOf(a) - rankOf(b) || (a.id < b.id ? -1 : 1));
          expect(ordered.map(({ id }) => id)).toEqual(inOrder.map(({ id }) => id));

          // The console's headline and counts, from the server's, against its rows.
          const { phaseCounts } = rollUp;
          const needing = shown.filter((status) => status.needsAttention).length;
          expect([totalOf(phaseCounts), attentionOf(phaseCounts)]).toEqual([shown.length, needing]);
          expect(/^(\d+) .*(attention|unknown state)$/.exec(headline(phaseCounts))?.[1]).toBe(
            needing ? `${needing}` : undefined,
          );

          // By cluster it reads the counters, and by stack the rows.
          for (const by of ['cluster', 'stack']) {
            const counted = {};
            for (const row of await tally(database, selection, by))
              counted[keyOf(row)] = (counted[keyOf(row)] ?? 0) + row.deployments;
            for (const status of shown) counted[keyOf(status)] = (counted[keyOf(status)] ?? 0) - 1;
            expect(Object.entries(counted).filter(([, difference]) => difference !== 0)).toEqual([]);
          }
        },
      ),
      { numRuns: 300, seed: 1 },
    ));
});
