import { CommandBus, QueryBus } from '@nestjs/cqrs';
import { Args, Mutation, Query, Resolver } from '@nestjs/graphql';
import { Caller, CurrentCaller } from '../access/caller.js';
import type * as Schema from '../graphql/schema.generated.js';
import {
  CreateEnvironment,
  EditEnvironment,
  ListEnvironments,
  PreviewEnvironmentEdit,
  RemoveEnvironment,
} from './environment.handlers.js';

@Resolver()
export class EnvironmentsResolver {
  constructor(
    private readonly commands: CommandBus,
    private readonly queries: QueryBus,
  ) {}

  @Query()
  environments(@CurrentCaller() caller: Caller): Promise<Schema.Environment[]> {
    return this.queries.execute(new ListEnvironments(caller.principal.scopes));
  }

  @Query()
  environmentEdit(
    @CurrentCaller() caller: Caller,
    @Args('input') input: Schema.EnvironmentEditInput,
  ): Promise<Schema.EnvironmentEdit> {
    return this.queries.execute(new PreviewEnvironmentEdit(caller, input));
  }

  @Mutation()
  createEnvironment(
    @CurrentCaller() caller: Caller,
    @Args('input') input: Schema.EnvironmentInput,
  ): Promise<Schema.Environment> {
    return this.commands.execute(new CreateEnvironment(caller, input));
  }

  @Mutation()
  editEnvironment(
    @CurrentCaller() caller: Caller,
    @Args('input') input: Schema.EnvironmentEditInput,
  ): Promise<Schema.EnvironmentEdit> {
    return this.commands.execute(new EditEnvironment(caller, input));
  }

  @Mutation()
  removeEnvironment(
    @CurrentCaller() caller: Caller,
    @Args('environment') reference: string,
  ): Promise<Schema.Environment> {
    return this.commands.execute(new RemoveEnvironment(caller, reference));
  }
}
