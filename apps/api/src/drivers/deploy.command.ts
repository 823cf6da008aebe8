import { Command, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import type { Deployed } from '#domain/deployment/driver-state';
import { mergeValues, type Values } from '#domain/drivers/values';
import { badInput } from '#domain/errors';
import { checkParameters } from '#drivers/check-parameters';
import { Caller } from '../access/caller.js';
import type * as Schema from '../graphql/schema.generated.js';
import { MAX_REFERENCE_CHARACTERS, optionalName } from '../intents/input-text.js';
import { checkImage } from '../intents/parse-intent.js';
import { DriverIntents, type Wanted } from './driver-intents.js';
import { parseOrder } from './parse-order.js';

export class DeployWithDriver extends Command<Schema.IntentReceipt> {
  constructor(
    readonly caller: Caller,
    readonly input: Schema.DeployInput,
  ) {
    super();
  }
}

@CommandHandler(DeployWithDriver)
export class DeployWithDriverHandler implements ICommandHandler<DeployWithDriver> {
  constructor(private readonly intents: DriverIntents) {}

  execute({ caller, input }: DeployWithDriver): Promise<Schema.IntentReceipt> {
    const patch = checkParameters(input.parameters);
    if (input.build && input.artifact != null)
      throw badInput('artifact', 'comes from the build, so give only one of the two');
    return this.intents.record({
      ...parseOrder(caller, 'deploy', input),
      deploymentId: input.deploymentId,
      stack: optionalName('stack', input.stack),
      choose: (current) => choose(input, patch, current),
    });
  }
}

function choose(input: Schema.DeployInput, patch: Values, current: Deployed | null): Wanted {
  const driver = optionalName('driver', input.driver) ?? current?.driver;
  if (driver === undefined) throw badInput('driver', `is needed, as ${input.deploymentId} has none`);
  const same = current?.driver === driver ? current : null;
  const appVersion = input.appVersion ?? same?.appVersion;
  if (appVersion === undefined)
    throw badInput('appVersion', 'is needed the first time that a driver is used');
  const artifact = input.artifact == null ? undefined : checkImage('artifact', input.artifact);
  const source = optionalName('source', input.source, MAX_REFERENCE_CHARACTERS);
  // The image of one version must not go out under the name of another.
  const kept = same?.appVersion === appVersion && artifact === undefined && !input.build ? same : null;
  return {
    driver,
    driverVersion: optionalName('driverVersion', input.driverVersion) ?? same?.driverVersion ?? null,
    appVersion,
    artifact: artifact ?? kept?.artifact ?? null,
    source: source ?? kept?.source ?? null,
    needsBuild: input.build || (kept?.needsBuild ?? false),
    parameters: mergeValues(input.resetParameters ? {} : (same?.parameters ?? {}), patch),
  };
}
