import { Command, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import { conflict } from '#domain/deployment/decide/guards';
import { CandorError } from '#domain/errors';
import { checkDriver } from '#drivers/check-driver';
import { parseDriver } from '#drivers/driver';
import { DriverRepository } from '#drivers/driver.repository';
import { Engine } from '#engine/engine';
import { Caller } from '../access/caller.js';
import type * as Schema from '../graphql/schema.generated.js';
import { MAX_REFERENCE_CHARACTERS, optionalName } from '../intents/input-text.js';

export class AddDriver extends Command<Schema.Driver> {
  constructor(
    readonly caller: Caller,
    readonly input: Schema.DriverInput,
  ) {
    super();
  }
}

@CommandHandler(AddDriver)
export class AddDriverHandler implements ICommandHandler<AddDriver> {
  constructor(
    private readonly engine: Engine,
    private readonly drivers: DriverRepository,
  ) {}

  async execute({ caller, input }: AddDriver): Promise<Schema.Driver> {
    if (caller.principal.scopes.length > 0)
      throw new CandorError(
        'FORBIDDEN',
        'A driver is for every tenant, so only a token with no scopes may add one',
      );
    const origin = optionalName('origin', input.origin, MAX_REFERENCE_CHARACTERS) ?? null;
    const driver = parseDriver(Object.fromEntries(input.files.map(({ path, base64 }) => [path, base64])));
    const { name, version, digest, description, appVersions, files } = driver;
    if (!(await this.drivers.find(name, version))) {
      const jobs = await checkDriver(driver);
      const fact = { type: 'DriverAdded', data: { name, version, digest } } as const;
      await this.engine.audit('drivers', fact, caller.actor('USER'), caller.correlationId);
      await this.drivers.insert({
        ...fact.data,
        description,
        appVersions,
        files,
        jobs,
        parameterSchema: driver.parameters.json,
        origin,
        addedBy: caller.principal.name,
        addedAt: this.engine.clock.now(),
      });
    }
    const stored = await this.drivers.find(name, version);
    if (stored?.digest === digest) return stored;
    throw conflict(
      'files',
      `${name}@${version} is there already, with other content. Raise the version in driver.yaml`,
    );
  }
}
