import { CommandBus, QueryBus } from '@nestjs/cqrs';
import { Args, Mutation, Query, Resolver } from '@nestjs/graphql';
import { Caller, CurrentCaller } from '../access/caller.js';
import type { Connection } from '../graphql/paging.js';
import type * as Schema from '../graphql/schema.generated.js';
import { optionalRevision } from '../intents/input-text.js';
import { AddDriver } from './add-driver.command.js';
import { DeployWithDriver } from './deploy.command.js';
import {
  ListDriverDeployments,
  ListDrivers,
  RenderRevision,
  type ShownDriverDeployment,
} from './drivers.queries.js';
import { Promote } from './promote.command.js';

@Resolver()
export class DriversResolver {
  constructor(
    private readonly commands: CommandBus,
    private readonly queries: QueryBus,
  ) {}

  @Query()
  drivers(@Args() { name }: Schema.QueryDriversArgs): Promise<Schema.Driver[]> {
    return this.queries.execute(new ListDrivers(name ?? undefined));
  }

  @Query()
  driverDeployments(
    @CurrentCaller() caller: Caller,
    @Args() args: Schema.QueryDriverDeploymentsArgs,
  ): Promise<Connection<ShownDriverDeployment>> {
    return this.queries.execute(new ListDriverDeployments(caller.principal.scopes, args));
  }

  @Query()
  renderRevision(
    @CurrentCaller() caller: Caller,
    @Args() { deploymentId, revision }: Schema.QueryRenderRevisionArgs,
  ): Promise<string> {
    caller.requireDeployment(deploymentId);
    return this.queries.execute(new RenderRevision(deploymentId, optionalRevision('revision', revision, 1)));
  }

  @Mutation()
  addDriver(
    @CurrentCaller() caller: Caller,
    @Args('input') input: Schema.DriverInput,
  ): Promise<Schema.Driver> {
    return this.commands.execute(new AddDriver(caller, input));
  }

  @Mutation()
  deployWithDriver(
    @CurrentCaller() caller: Caller,
    @Args('input') input: Schema.DeployInput,
  ): Promise<Schema.IntentReceipt> {
    caller.requireDeployment(input.deploymentId);
    return this.commands.execute(new DeployWithDriver(caller, input));
  }

  @Mutation()
  promote(
    @CurrentCaller() caller: Caller,
    @Args('input') input: Schema.PromotionInput,
  ): Promise<Schema.IntentReceipt> {
    return this.commands.execute(new Promote(caller, input));
  }
}
