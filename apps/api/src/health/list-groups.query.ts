import type { Selection } from '#read-models/statuses/status-filter';
import { Query, QueryHandler, type IQueryHandler } from '@nestjs/cqrs';
import { Database, type Sql } from '#database/database';
import type { Scopes } from '#domain/access/principal';
import { HEALTHS, PHASES } from '#domain/catalogue/vocabulary';
import { firstStaleAt } from '#domain/freshness/freshness';
import { rollUp, type Tally } from '#domain/status/roll-up';
import { badnessOf, countStacks, pageStacks, type Rank } from '#read-models/statuses/stacks';
import { tally } from '#read-models/statuses/tallies';
import { decodeCursor, lazyConnection, page, pageSize, type LazyConnection } from '../graphql/paging.js';
import type { GroupHealth, QueryHealthGroupsArgs } from '../graphql/schema.generated.js';
import { AgesReader } from '../statuses/ages-reader.js';

export class ListGroups extends Query<LazyConnection<GroupHealth>> {
  constructor(
    readonly args: QueryHealthGroupsArgs,
    readonly scopes: Scopes,
  ) {
    super();
  }
}

@QueryHandler(ListGroups)
export class ListGroupsHandler implements IQueryHandler<ListGroups> {
  constructor(
    private readonly database: Database,
    private readonly agesReader: AgesReader,
  ) {}

  async execute({ args, scopes }: ListGroups): Promise<LazyConnection<GroupHealth>> {
    const size = pageSize(args.first);
    const after = args.after ? decodeCursor(args.after, ['number', 'string']) : null;
    const filter = args.filter ?? {};
    const selection = {
      filter,
      scopes,
      ages: await this.agesReader.read({ cluster: filter.cluster, scopes }),
    };
    const { groups, count } = await (args.by === 'STACK' ? stacks : clusters)(
      this.database,
      selection,
      after,
      size + 1,
    );
    const healthOf = ({ rank, tallies }: Group) => ({
      name: rank[1],
      rank,
      ...rollUp(tallies),
      staleAt: firstStaleAt(selection.ages, tallies),
    });
    return lazyConnection(async () => page((await groups()).map(healthOf), size, ({ rank }) => rank), count);
  }
}

interface Group {
  rank: Rank;
  tallies: Tally[];
}

interface Groups {
  groups: () => Promise<Group[]>;
  count: () => Promise<number>;
}

function stacks(database: Database, selection: Selection, after: Rank | null, limit: number): Groups {
  async function readPage(sql: Sql): Promise<Group[]> {
    const ranks = await pageStacks(sql, selection, after, limit);
    const onPage = { ...selection, filter: { ...selection.filter, stacks: ranks.map(([, name]) => name) } };
    const byStack = Map.groupBy(await tally(sql, onPage, 'stack'), ({ group }) => group);
    return ranks.map((rank) => ({ rank, tallies: byStack.get(rank[1]) ?? [] }));
  }
  return {
    groups: () => database.transaction(readPage, { snapshot: true }),
    count: () => countStacks(database, selection),
  };
}

async function clusters(sql: Sql, selection: Selection, after: Rank | null, limit: number): Promise<Groups> {
  const all = [
    ...Map.groupBy(await tally(sql, selection, 'cluster', { withPods: true }), ({ group }) => group),
  ]
    .map(([name, tallies]) => ({ tallies, rank: rankOf(name, tallies) }))
    .filter(({ rank: [badness] }) => badness >= 0)
    .sort((a, b) => compare(a.rank, b.rank));
  return {
    groups: () =>
      Promise.resolve(all.filter(({ rank }) => !after || compare(rank, after) > 0).slice(0, limit)),
    count: () => Promise.resolve(all.length),
  };
}

/** By health, then by the worst phase in it. Negative for a group that has no deployments. */
function rankOf(name: string, tallies: Tally[]): Rank {
  const worst = (key: 'health' | 'phase', worstFirst: readonly string[]): number =>
    worstFirst.findIndex((value) => {
      let count = 0;
      for (const counted of tallies) if (counted[key] === value) count += counted.deployments;
      return count > 0;
    });
  return [badnessOf(worst('health', HEALTHS), worst('phase', PHASES)), name];
}

const compare = (a: Rank, b: Rank): number => a[0] - b[0] || Number(a[1] > b[1]) - Number(a[1] < b[1]);
