import { Query, QueryHandler, type IQueryHandler } from '@nestjs/cqrs';
import { Database, type Sql } from '#database/database';
import type { BackupContent } from '#domain/drivers/backup';
import { Clock } from '#engine/clock';
import type { Instant } from '#domain/time';
import type { Task } from '#domain/work/task';
import { countTasks, pageTasks } from '#read-models/statuses/tasks';
import { connection, decodeCursor, pageSize, type Connection } from '../graphql/paging.js';
import type * as Schema from '../graphql/schema.generated.js';

type ShownBackup = Schema.Backup & BackupContent;

function showBackup(deploymentId: string, { backup, ...task }: Task, now: Instant): ShownBackup[] {
  if (!backup) return [];
  return [
    { ...task, ...backup, deploymentId, restorable: backup.location !== undefined && now < backup.expiresAt },
  ];
}

export async function findBackup(
  sql: Sql,
  deploymentId: string,
  id: number,
  now: Instant,
): Promise<ShownBackup | null> {
  const [task] = await pageTasks(sql, deploymentId, id, 1, true);
  return (task?.id === id && showBackup(deploymentId, task, now)[0]) || null;
}

export class ListBackups extends Query<Connection<Schema.Backup>> {
  constructor(readonly args: Schema.QueryBackupsArgs) {
    super();
  }
}

@QueryHandler(ListBackups)
export class ListBackupsHandler implements IQueryHandler<ListBackups> {
  constructor(
    private readonly clock: Clock,
    private readonly database: Database,
  ) {}

  async execute({ args }: ListBackups): Promise<Connection<Schema.Backup>> {
    const { deploymentId, first, after } = args;
    const size = pageSize(first);
    const [below] = after ? decodeCursor(after, ['number']) : [Number.MAX_SAFE_INTEGER];
    const tasks = await pageTasks(this.database, deploymentId, below - 1, size + 1, true);
    return connection(
      tasks.flatMap((task) => showBackup(deploymentId, task, this.clock.now())),
      size,
      ({ id }) => [id],
      () => countTasks(this.database, deploymentId, true),
    );
  }
}

export class GetBackup extends Query<Schema.Backup | null> {
  constructor(readonly args: Schema.QueryBackupArgs) {
    super();
  }
}

@QueryHandler(GetBackup)
export class GetBackupHandler implements IQueryHandler<GetBackup> {
  constructor(
    private readonly clock: Clock,
    private readonly database: Database,
  ) {}

  execute({ args }: GetBackup): Promise<Schema.Backup | null> {
    return findBackup(this.database, args.deploymentId, args.id, this.clock.now());
  }
}
