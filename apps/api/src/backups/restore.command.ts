import { Command, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import { Database } from '#database/database';
import { versionOf } from '#domain/drivers/driver-content';
import { mergeValues } from '#domain/drivers/values';
import { CandorError } from '#domain/errors';
import { Clock } from '#engine/clock';
import { checkParameters } from '#drivers/check-parameters';
import { Caller } from '../access/caller.js';
import { DriverIntents } from '../drivers/driver-intents.js';
import { parseOrder } from '../drivers/parse-order.js';
import type * as Schema from '../graphql/schema.generated.js';
import { findBackup } from './backups.queries.js';

export class Restore extends Command<Schema.IntentReceipt> {
  constructor(
    readonly caller: Caller,
    readonly input: Schema.RestoreInput,
  ) {
    super();
  }
}

@CommandHandler(Restore)
export class RestoreHandler implements ICommandHandler<Restore> {
  constructor(
    private readonly clock: Clock,
    private readonly database: Database,
    private readonly intents: DriverIntents,
  ) {}

  async execute({ caller, input }: Restore): Promise<Schema.IntentReceipt> {
    const { deploymentId } = input;
    const from = input.from ?? deploymentId;
    const patch = checkParameters(input.parameters);
    return this.intents.record({
      ...parseOrder(caller, 'restore', input),
      deploymentId,
      keepsResource: true,
      choose: async (current) => {
        const backup = await findBackup(this.database, from, input.backup, this.clock.now());
        if (!backup)
          throw new CandorError('NOT_FOUND', `backup: ${from} has no backup ${input.backup}`, {
            field: 'backup',
          });
        const refusal = (reason: string, problem: string): CandorError =>
          new CandorError('BAD_USER_INPUT', `backup: ${backup.id} of ${from} ${problem}`, {
            field: 'backup',
            reason,
          });
        if (backup.location === undefined)
          throw refusal('BACKUP_NOT_MADE', `has not succeeded: it is ${backup.state}`);
        if (!backup.restorable)
          throw refusal('BACKUP_EXPIRED', `expired at ${new Date(backup.expiresAt).toISOString()}`);
        // Another environment's parameters could point the new deployment at that environment's data.
        const own = current?.parameters ?? (from === deploymentId ? backup.parameters : {});
        return {
          ...versionOf(backup),
          parameters: mergeValues(own, patch),
          source: null,
          needsBuild: false,
          restoredFrom: { backup: backup.id, location: backup.location },
        };
      },
    });
  }
}
