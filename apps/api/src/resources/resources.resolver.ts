import { CommandBus, QueryBus } from '@nestjs/cqrs';
import { Args, Mutation, Query, Resolver } from '@nestjs/graphql';
import { badInput } from '#domain/errors';
import { Caller, CurrentCaller } from '../access/caller.js';
import { MAX_PAGE_SIZE } from '../graphql/paging.js';
import type * as Schema from '../graphql/schema.generated.js';
import { ListResourceVerdicts, RecordResource, ReleaseResource } from './resource.handlers.js';

@Resolver()
export class ResourcesResolver {
  constructor(
    private readonly commands: CommandBus,
    private readonly queries: QueryBus,
  ) {}

  @Query()
  resourceVerdicts(
    @CurrentCaller() caller: Caller,
    @Args('ids') ids: string[],
  ): Promise<Schema.ResourceVerdict[]> {
    if (ids.length > MAX_PAGE_SIZE) throw badInput('ids', `at most ${MAX_PAGE_SIZE} are allowed`);
    for (const id of ids) caller.requireDeployment(id, 'ids');
    return this.queries.execute(new ListResourceVerdicts(ids));
  }

  @Mutation()
  recordResource(
    @CurrentCaller() caller: Caller,
    @Args('input') input: Schema.ResourceInput,
  ): Promise<boolean> {
    caller.requireDeployment(input.deploymentId);
    return this.commands.execute(new RecordResource(caller, input));
  }

  @Mutation()
  releaseResource(
    @CurrentCaller() caller: Caller,
    @Args('deploymentId') deploymentId: string,
  ): Promise<boolean> {
    caller.requireDeployment(deploymentId);
    return this.commands.execute(new ReleaseResource(caller, deploymentId));
  }
}
