import {
  Command,
  CommandHandler,
  Query,
  QueryHandler,
  type ICommandHandler,
  type IQueryHandler,
} from '@nestjs/cqrs';
import { Database } from '#database/database';
import type { Scopes } from '#domain/access/principal';
import { conflict } from '#domain/deployment/decide/guards';
import { mergeValues } from '#domain/drivers/values';
import { CandorError } from '#domain/errors';
import { parseClusterName } from '#domain/identifiers';
import { checkParameters } from '#drivers/check-parameters';
import { EnvironmentRepository } from '#drivers/environment.repository';
import { Engine } from '#engine/engine';
import { Caller } from '../access/caller.js';
import type * as Schema from '../graphql/schema.generated.js';
import { deploymentsIn, requireWholeEnvironment, showEnvironment } from './environment-access.js';
import { EnvironmentEditor } from './environment-editor.js';

const MAX_ENVIRONMENTS = 10_000;

export class ListEnvironments extends Query<Schema.Environment[]> {
  constructor(readonly scopes: Scopes) {
    super();
  }
}

@QueryHandler(ListEnvironments)
export class ListEnvironmentsHandler implements IQueryHandler<ListEnvironments> {
  constructor(private readonly environments: EnvironmentRepository) {}

  async execute({ scopes }: ListEnvironments): Promise<Schema.Environment[]> {
    return (await this.environments.list(scopes)).map(showEnvironment);
  }
}

export class CreateEnvironment extends Command<Schema.Environment> {
  constructor(
    readonly caller: Caller,
    readonly input: Schema.EnvironmentInput,
  ) {
    super();
  }
}

@CommandHandler(CreateEnvironment)
export class CreateEnvironmentHandler implements ICommandHandler<CreateEnvironment> {
  constructor(
    private readonly engine: Engine,
    private readonly environments: EnvironmentRepository,
  ) {}

  async execute({ caller, input }: CreateEnvironment): Promise<Schema.Environment> {
    for (const field of ['name', 'cluster', 'namespace'] as const) parseClusterName(input[field], field);
    const id = `${input.cluster}/${input.namespace}`;
    requireWholeEnvironment(caller, id);
    const parameters = mergeValues({}, checkParameters(input.parameters));
    const taken = await this.environments.at(id);
    if (taken) throw conflict('namespace', `${id} is already the environment ${taken.name}`);
    if ((await this.environments.list(caller.principal.scopes)).length >= MAX_ENVIRONMENTS)
      throw new CandorError('LIMIT_EXCEEDED', `There may be at most ${MAX_ENVIRONMENTS} environments`);
    const environment = {
      id,
      name: input.name,
      parameters,
      rollBackOnFailure: input.rollBackOnFailure ?? false,
      createdAt: this.engine.clock.now(),
      edits: 0,
    };
    const fact = { type: 'EnvironmentCreated', data: { id, scope: id, name: input.name } } as const;
    await this.engine.audit('drivers', fact, caller.actor('USER'), caller.correlationId);
    if (!(await this.environments.insert(environment)))
      throw conflict('namespace', `${id} is already an environment`);
    return showEnvironment(environment);
  }
}

export class RemoveEnvironment extends Command<Schema.Environment> {
  constructor(
    readonly caller: Caller,
    readonly reference: string,
  ) {
    super();
  }
}

@CommandHandler(RemoveEnvironment)
export class RemoveEnvironmentHandler implements ICommandHandler<RemoveEnvironment> {
  constructor(
    private readonly database: Database,
    private readonly engine: Engine,
    private readonly environments: EnvironmentRepository,
  ) {}

  async execute({ caller, reference }: RemoveEnvironment): Promise<Schema.Environment> {
    const environment = await this.environments.named(reference, caller.principal.scopes, 'environment');
    const { id, name } = environment;
    requireWholeEnvironment(caller, id);
    const [first] = await deploymentsIn(this.database, this.engine, id);
    if (first)
      throw conflict('environment', `${first.status.id} is deployed in it. Retire its deployments first`);
    const fact = { type: 'EnvironmentRemoved', data: { id, scope: id, name } } as const;
    await this.engine.audit('drivers', fact, caller.actor('USER'), caller.correlationId);
    await this.environments.remove(id);
    return showEnvironment(environment);
  }
}

export class PreviewEnvironmentEdit extends Query<Schema.EnvironmentEdit> {
  constructor(
    readonly caller: Caller,
    readonly input: Schema.EnvironmentEditInput,
  ) {
    super();
  }
}

@QueryHandler(PreviewEnvironmentEdit)
export class PreviewEnvironmentEditHandler implements IQueryHandler<PreviewEnvironmentEdit> {
  constructor(private readonly editor: EnvironmentEditor) {}

  execute({ caller, input }: PreviewEnvironmentEdit): Promise<Schema.EnvironmentEdit> {
    return this.editor.preview(caller, input);
  }
}

export class EditEnvironment extends Command<Schema.EnvironmentEdit> {
  constructor(
    readonly caller: Caller,
    readonly input: Schema.EnvironmentEditInput,
  ) {
    super();
  }
}

@CommandHandler(EditEnvironment)
export class EditEnvironmentHandler implements ICommandHandler<EditEnvironment> {
  constructor(private readonly editor: EnvironmentEditor) {}

  execute({ caller, input }: EditEnvironment): Promise<Schema.EnvironmentEdit> {
    return this.editor.edit(caller, input);
  }
}
