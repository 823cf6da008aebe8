import { type IQueryHandler, Query, QueryHandler } from '@nestjs/cqrs';
import { Database } from '#database/database';
import { splitDeploymentId } from '#domain/identifiers';
import { Engine } from '#engine/engine';
import { type HistoryEntry, type HistoryKey, readHistory } from '#read-models/statuses/history';
import { type Connection, connection, decodeCursor, pageSize } from '../graphql/paging.js';
import type { QueryStatusHistoryArgs, StatusTransition } from '../graphql/schema.generated.js';

export class GetHistory extends Query<Connection<StatusTransition>> {
  constructor(readonly args: QueryStatusHistoryArgs) {
    super();
  }
}

@QueryHandler(GetHistory)
export class GetHistoryHandler implements IQueryHandler<GetHistory> {
  constructor(
    private readonly database: Database,
    private readonly engine: Engine,
  ) {}

  async execute({ args }: GetHistory): Promise<Connection<StatusTransition>> {
    const size = pageSize(args.first);
    const after = args.after ? decodeCursor(args.after, ['number', 'number', 'number']) : null;
    const ages = await this.engine.readAges(splitDeploymentId(args.deploymentId).cluster);
    const page = { after, newestFirst: args.newestFirst ?? false, limit: size + 1 };
    const { entries, count } = await readHistory(this.database, ages, args.deploymentId, page);
    return connection(entries.map(transitionOf), size, ({ key }) => key, count);
  }
}

function transitionOf({ status, ...entry }: HistoryEntry): StatusTransition & { key: HistoryKey } {
  return {
    ...status,
    ...entry,
    id: `${status.id}@${entry.key.join('.')}`,
    at: entry.key[0],
    revision: status.desiredRevision,
  };
}
