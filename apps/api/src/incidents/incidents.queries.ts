import { Query, QueryHandler, type IQueryHandler } from '@nestjs/cqrs';
import { Database } from '#database/database';
import type { Scopes } from '#domain/access/principal';
import type { Incident } from '#domain/incidents/incident';
import { Engine } from '#engine/engine';
import { readIncidents } from '#read-models/on-call/incidents';
import { decodeCursor, page, pageSize, type Page } from '../graphql/paging.js';
import type { QueryIncidentsArgs } from '../graphql/schema.generated.js';
import { requireKept } from '../retention/require-kept.js';
import { requireRebuilt } from '../statuses/require-rebuilt.js';

/** Each holds up to 100 members. */
const MAX_INCIDENTS = 100;

export class ListIncidents extends Query<Page<Incident>> {
  constructor(
    readonly args: QueryIncidentsArgs,
    readonly scopes: Scopes,
  ) {
    super();
  }
}

@QueryHandler(ListIncidents)
export class ListIncidentsHandler implements IQueryHandler<ListIncidents> {
  constructor(
    private readonly database: Database,
    private readonly engine: Engine,
  ) {}

  async execute({ args, scopes }: ListIncidents): Promise<Page<Incident>> {
    const size = Math.min(pageSize(args.first), MAX_INCIDENTS);
    await requireKept(this.engine.log, 'filter.to', args.filter?.to);
    const before = args.after ? decodeCursor(args.after, ['number', 'string']) : null;
    await requireRebuilt(this.engine);
    const reader = { scopes, ages: await this.engine.readAges() };
    const incidents = await readIncidents(this.database, args.filter ?? {}, reader, {
      before,
      limit: size + 1,
    });
    return page(incidents, size, ({ startedAt, id }) => [startedAt, id]);
  }
}

export class GetIncident extends Query<Incident | null> {
  constructor(
    readonly id: string,
    readonly scopes: Scopes,
  ) {
    super();
  }
}

@QueryHandler(GetIncident)
export class GetIncidentHandler implements IQueryHandler<GetIncident> {
  constructor(
    private readonly database: Database,
    private readonly engine: Engine,
  ) {}

  async execute({ id, scopes }: GetIncident): Promise<Incident | null> {
    await requireRebuilt(this.engine);
    const reader = { scopes, ages: await this.engine.readAges() };
    return (await readIncidents(this.database, { ids: [id] }, reader, { before: null, limit: 1 }))[0] ?? null;
  }
}
