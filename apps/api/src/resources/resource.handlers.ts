import {
  Command,
  CommandHandler,
  Query,
  QueryHandler,
  type ICommandHandler,
  type IQueryHandler,
} from '@nestjs/cqrs';
import { Database } from '#database/database';
import { decideRelease } from '#domain/deployment/decide/driver-intent';
import { mergeValues } from '#domain/drivers/values';
import { splitDeploymentId } from '#domain/identifiers';
import { checkParameters } from '#drivers/check-parameters';
import { Engine } from '#engine/engine';
import { findOwnedDeployments } from '#read-models/statuses/driver-deployments';
import { presentAt } from '#read-models/statuses/statuses';
import { Caller } from '../access/caller.js';
import { DriverIntents, type Wanted } from '../drivers/driver-intents.js';
import type * as Schema from '../graphql/schema.generated.js';
import { checkName } from '../intents/input-text.js';
import { checkImage } from '../intents/parse-intent.js';

export class ListResourceVerdicts extends Query<Schema.ResourceVerdict[]> {
  constructor(readonly ids: string[]) {
    super();
  }
}

@QueryHandler(ListResourceVerdicts)
export class ListResourceVerdictsHandler implements IQueryHandler<ListResourceVerdicts> {
  constructor(
    private readonly database: Database,
    private readonly engine: Engine,
  ) {}

  async execute({ ids }: ListResourceVerdicts): Promise<Schema.ResourceVerdict[]> {
    const ages = await this.engine.readAges([...new Set(ids.map((id) => splitDeploymentId(id).cluster))]);
    return (await findOwnedDeployments(this.database, ids)).map(({ status, resource, runsRevision }) => ({
      ...presentAt(ages, status),
      ...resource,
      deploymentId: status.id,
      revision: status.desiredRevision,
      runsGeneration: runsRevision,
      retired: resource.released ?? false,
    }));
  }
}

export class RecordResource extends Command<boolean> {
  constructor(
    readonly caller: Caller,
    readonly input: Schema.ResourceInput,
  ) {
    super();
  }
}

@CommandHandler(RecordResource)
export class RecordResourceHandler implements ICommandHandler<RecordResource> {
  constructor(private readonly intents: DriverIntents) {}

  async execute({ caller, input }: RecordResource): Promise<boolean> {
    const { deploymentId, generation, appVersion } = input;
    const wanted: Wanted = {
      driver: checkName('driver', input.driver),
      driverVersion: checkName('driverVersion', input.driverVersion),
      appVersion,
      artifact: input.artifact == null ? null : checkImage('artifact', input.artifact),
      parameters: mergeValues({}, checkParameters(input.parameters)),
      source: null,
      needsBuild: false,
    };
    await this.intents.record({
      deploymentId,
      origin: { actor: caller.actor('AGENT'), correlationId: caller.correlationId },
      why: `Generation ${generation} of its CandorDeployment`,
      resource: {
        uid: checkName('uid', input.uid),
        generation,
        specHash: checkName('specHash', input.specHash),
      },
      seenRevision: input.seenRevision ?? undefined,
      choose: () => wanted,
    });
    return true;
  }
}

export class ReleaseResource extends Command<boolean> {
  constructor(
    readonly caller: Caller,
    readonly deploymentId: string,
  ) {
    super();
  }
}

@CommandHandler(ReleaseResource)
export class ReleaseResourceHandler implements ICommandHandler<ReleaseResource> {
  constructor(private readonly engine: Engine) {}

  async execute({ caller, deploymentId }: ReleaseResource): Promise<boolean> {
    const origin = { actor: caller.actor('AGENT'), correlationId: caller.correlationId };
    return (await this.engine.deployments.decide(deploymentId, origin, decideRelease)).result;
  }
}
