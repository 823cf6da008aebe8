import { Query, QueryHandler, type IQueryHandler } from '@nestjs/cqrs';
import { Database, type Sql } from '#database/database';
import type { Scopes } from '#domain/access/principal';
import type { Phase } from '#domain/catalogue/vocabulary';
import type { PresentedStatus } from '#domain/freshness/present';
import type { Selection, StatusFilter } from '#read-models/statuses/status-filter';
import { pageById, pageWorstFirst, presentAt, rankOf } from '#read-models/statuses/statuses';
import { rollUpSelection } from '#read-models/statuses/tallies';
import { connection, decodeCursor, pageSize, type Connection } from '../graphql/paging.js';
import type { PhaseCount, QueryDeploymentStatusesArgs } from '../graphql/schema.generated.js';
import { AgesReader } from './ages-reader.js';

export class ListStatuses extends Query<Connection<PresentedStatus>> {
  constructor(
    readonly args: QueryDeploymentStatusesArgs,
    readonly scopes: Scopes,
  ) {
    super();
  }
}

@QueryHandler(ListStatuses)
export class ListStatusesHandler implements IQueryHandler<ListStatuses> {
  constructor(
    private readonly database: Database,
    private readonly agesReader: AgesReader,
  ) {}

  async execute({ args, scopes }: ListStatuses): Promise<Connection<PresentedStatus>> {
    const filter = args.filter ?? {};
    const ages = await this.agesReader.read({ cluster: filter.cluster, scopes, atLeast: args.atLeast });
    return statusConnection(this.database, { filter, scopes, ages }, args);
  }
}

/** Marks a cursor's phase. The cursor keeps the shape of 0.1.0's, whose replicas may serve the next page. */
const CALM = 'calm ';

export async function statusConnection(
  sql: Sql,
  selection: Selection,
  { order, first, after }: Pick<QueryDeploymentStatusesArgs, 'order' | 'first' | 'after'>,
): Promise<Connection<PresentedStatus>> {
  const size = pageSize(first);
  const [place, id] = after ? decodeCursor(after, ['string', 'string']) : ['', ''];
  const rank = rankOf({ needsAttention: !place.startsWith(CALM), phase: place.replace(CALM, '') as Phase });
  const counts = order === 'WORST_FIRST' ? await rollUpSelection(sql, selection) : null;
  const stored = counts
    ? await pageWorstFirst(sql, selection, counts, after ? { rank, id } : null, size + 1)
    : await pageById(sql, selection, id, size + 1);
  return connection(
    stored.map((status) => presentAt(selection.ages, status)),
    size,
    (status) => [(status.needsAttention ? '' : CALM) + status.phase, status.id],
    async () => (counts ?? (await rollUpSelection(sql, selection))).deploymentCount,
  );
}

export class CountPhases extends Query<PhaseCount[]> {
  constructor(
    readonly filter: StatusFilter,
    readonly scopes: Scopes,
  ) {
    super();
  }
}

@QueryHandler(CountPhases)
export class CountPhasesHandler implements IQueryHandler<CountPhases> {
  constructor(
    private readonly database: Database,
    private readonly agesReader: AgesReader,
  ) {}

  async execute({ filter, scopes }: CountPhases): Promise<PhaseCount[]> {
    const ages = await this.agesReader.read({ cluster: filter.cluster, scopes });
    return (await rollUpSelection(this.database, { filter, scopes, ages })).phaseCounts;
  }
}
