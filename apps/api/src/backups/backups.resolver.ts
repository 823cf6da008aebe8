import { CommandBus, QueryBus } from '@nestjs/cqrs';
import { Args, Mutation, Query, Resolver } from '@nestjs/graphql';
import { Caller, CurrentCaller } from '../access/caller.js';
import type { Connection } from '../graphql/paging.js';
import type * as Schema from '../graphql/schema.generated.js';
import { BackUp } from './back-up.command.js';
import { GetBackup, ListBackups } from './backups.queries.js';
import { Restore } from './restore.command.js';

@Resolver()
export class BackupsResolver {
  constructor(
    private readonly commands: CommandBus,
    private readonly queries: QueryBus,
  ) {}

  @Query()
  backups(
    @CurrentCaller() caller: Caller,
    @Args() args: Schema.QueryBackupsArgs,
  ): Promise<Connection<Schema.Backup>> {
    caller.requireDeployment(args.deploymentId);
    return this.queries.execute(new ListBackups(args));
  }

  @Query()
  backup(
    @CurrentCaller() caller: Caller,
    @Args() args: Schema.QueryBackupArgs,
  ): Promise<Schema.Backup | null> {
    caller.requireDeployment(args.deploymentId);
    return this.queries.execute(new GetBackup(args));
  }

  @Mutation()
  backUp(
    @CurrentCaller() caller: Caller,
    @Args('input') input: Schema.BackupInput,
  ): Promise<Schema.IntentReceipt> {
    caller.requireDeployment(input.deploymentId);
    return this.commands.execute(new BackUp(caller, input));
  }

  @Mutation()
  restore(
    @CurrentCaller() caller: Caller,
    @Args('input') input: Schema.RestoreInput,
  ): Promise<Schema.IntentReceipt> {
    caller.requireDeployment(input.deploymentId);
    if (input.from != null) caller.requireDeployment(input.from, 'from');
    return this.commands.execute(new Restore(caller, input));
  }
}
