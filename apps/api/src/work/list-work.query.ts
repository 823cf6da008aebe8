import { type IQueryHandler, Query, QueryHandler } from '@nestjs/cqrs';
import { Database } from '#database/database';
import type { Scopes } from '#domain/access/principal';
import { countWork, listWork } from '#read-models/statuses/work-items';
import { connection, type Connection, decodeCursor, pageSize } from '../graphql/paging.js';
import type { QueryWorkQueueArgs, WorkItem } from '../graphql/schema.generated.js';

export class ListWork extends Query<Connection<WorkItem>> {
  constructor(
    readonly scopes: Scopes,
    readonly page: QueryWorkQueueArgs,
  ) {
    super();
  }
}

@QueryHandler(ListWork)
export class ListWorkHandler implements IQueryHandler<ListWork> {
  constructor(private readonly database: Database) {}

  async execute({ scopes, page }: ListWork): Promise<Connection<WorkItem>> {
    const { database } = this;
    const size = pageSize(page.first);
    const after = page.after == null ? null : decodeCursor(page.after, ['number', 'string', 'number']);
    return connection(
      await listWork(database, scopes, after, size + 1),
      size,
      ({ queuedAt, deploymentId, slot }) => [queuedAt, deploymentId, slot],
      () => countWork(database, scopes),
    );
  }
}
