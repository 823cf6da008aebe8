import { type IQueryHandler, Query, QueryHandler } from '@nestjs/cqrs';
import { tally } from '#database/read-models/tallies';
import type { Scopes } from '#domain/access/principal';
import { rollUp } from '#domain/status/roll-up';
import { HEALTHS, PHASES } from '#domain/status/vocabulary';
import { Host } from '#host/host';
import { type Connection, connection, decodeCursor, pageSize } from '../graphql/paging.js';
import type { GroupHealth, QueryHealthGroupsArgs } from '../graphql/schema.generated.js';

type Rank = [badness: number, name: string];

export class ListGroups extends Query<Connection<GroupHealth>> {
  constructor(
    readonly args: QueryHealthGroupsArgs,
    readonly scopes: Scopes,
  ) {
    super();
  }
}

@QueryHandler(ListGroups)
export class ListGroupsHandler implements IQueryHandler<ListGroups> {
  constructor(private readonly host: Host) {}

  async execute({ args, scopes }: ListGroups): Promise<Connection<GroupHealth>> {
    const size = pageSize(args.first);
    const after = args.after ? decodeCursor(args.after, ['number', 'string']) : null;
    const selection = { filter: args.filter ?? {}, scopes, horizon: await this.host.horizon() };
    const tallies = await tally(this.host.database, selection, args.by === 'STACK' ? 'stack' : 'cluster');
    const groups = [...Map.groupBy(tallies, ({ group }) => group)]
      .map(([name, ofGroup]) => ({ name, ...rollUp(ofGroup) }))
      .filter(({ deploymentCount }) => deploymentCount > 0)
      .map((group) => ({ ...group, rank: rankOf(group) }))
      .sort((a, b) => compare(a.rank, b.rank));
    const rest = groups.filter(({ rank }) => !after || compare(rank, after) > 0);
    return connection(
      rest,
      size,
      ({ rank }) => rank,
      () => Promise.resolve(groups.length),
    );
  }
}

/** By health, then by the worst phase in it. */
function rankOf({ name, health, phaseCounts }: GroupHealth): Rank {
  return [HEALTHS.indexOf(health) * PHASES.length + PHASES.indexOf(phaseCounts[0]?.phase ?? 'UNKNOWN'), name];
}

const compare = (a: Rank, b: Rank): number => a[0] - b[0] || Number(a[1] > b[1]) - Number(a[1] < b[1]);
