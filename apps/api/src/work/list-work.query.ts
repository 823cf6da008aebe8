import { Query, QueryHandler, type IQueryHandler } from '@nestjs/cqrs';
import { countWork, listWork } from '#database/read-models/work-items';
import type { Scopes } from '#domain/access/principal';
import { Host } from '#host/host';
import { connection, decodeCursor, pageSize, type Connection } from '../graphql/paging.js';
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
  constructor(private readonly host: Host) {}

  async execute({ scopes, page }: ListWork): Promise<Connection<WorkItem>> {
    const { database } = this.host;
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
