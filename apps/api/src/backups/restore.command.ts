import { Command, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import { Database } from '#database/database';
import { versionOf } from '#domain/drivers/driver-content';
import { mergeValues } from '#domain/drivers/values';
import { CandorError } from '#domain/errors';
import { deploymentStream } from '#domain/events/streams';
import { Engine } from '#engine/engine';
import { checkParameters } from '#drivers/check-parameters';
import { Caller } from '../access/caller.js';
import { DriverIntents } from '../drivers/driver-intents.js';
import { parseOrder } from '../drivers/parse-order.js';
import type * as Schema from '../graphql/schema.generated.js';
import { AgesReader } from '../statuses/ages-reader.js';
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
    private readonly database: Database,
    private readonly engine: Engine,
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
        const backup = await this.findBackup(from, input.backup);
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

  /** It may have ended only a moment ago. */
  private async findBackup(from: string, id: Schema.RestoreInput['backup']): ReturnType<typeof findBackup> {
    const { database, engine } = this;
    const last = await engine.log.readLast(deploymentStream(from));
    const { now } = await new AgesReader(database, engine).read({ cluster: '', atLeast: last?.position });
    return findBackup(database, from, id, now);
  }
}
