import { CommandBus } from '@nestjs/cqrs';
import { Args, Mutation, Resolver } from '@nestjs/graphql';
import { splitDeploymentId } from '#domain/identifiers';
import { CurrentCaller, type Caller } from '../access/caller.js';
import type { MutationReportRepairArgs } from '../graphql/schema.generated.js';
import { ReportRepair } from './report-repair.command.js';

@Resolver()
export class RepairsResolver {
  constructor(private readonly commands: CommandBus) {}

  @Mutation()
  reportRepair(
    @CurrentCaller() caller: Caller,
    @Args() { input }: MutationReportRepairArgs,
  ): Promise<boolean> {
    caller.requireDeployment(input.deploymentId);
    caller.requireCluster(splitDeploymentId(input.deploymentId).cluster);
    return this.commands.execute(new ReportRepair(caller, input));
  }
}
