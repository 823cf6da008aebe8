import { CommandBus } from '@nestjs/cqrs';
import { Args, Mutation, Resolver } from '@nestjs/graphql';
import type { Origin } from '#engine/write/append-facts';
import { type Caller, CurrentCaller } from '../access/caller.js';
import type * as Schema from '../graphql/schema.generated.js';
import { ConfirmView, ReportContactLost } from './confirm-view.command.js';
import { RecordReport } from './record-report.command.js';
import { RegisterAgent } from './register-agent.command.js';

@Resolver()
export class ReportsResolver {
  constructor(private readonly commands: CommandBus) {}

  @Mutation()
  registerAgent(
    @Args('input') input: Schema.AgentInput,
    @CurrentCaller() caller: Caller,
  ): Promise<Schema.AgentSession> {
    return this.commands.execute(new RegisterAgent(input, agentOf(input, caller)));
  }

  @Mutation()
  reportDeploymentStatuses(
    @Args('input') input: Schema.DeploymentReportInput,
    @CurrentCaller() caller: Caller,
  ): Promise<Schema.ReportReceipt> {
    return this.commands.execute(new RecordReport('deployments', input, agentOf(input, caller)));
  }

  @Mutation()
  reportPodStatuses(
    @Args('input') input: Schema.PodReportInput,
    @CurrentCaller() caller: Caller,
  ): Promise<Schema.ReportReceipt> {
    return this.commands.execute(new RecordReport('pods', input, agentOf(input, caller)));
  }

  @Mutation()
  confirmView(
    @Args('input') input: Schema.ConfirmationInput,
    @CurrentCaller() caller: Caller,
  ): Promise<Schema.ReportReceipt> {
    return this.commands.execute(new ConfirmView(input, agentOf(input, caller)));
  }

  @Mutation()
  reportContactLost(
    @Args('input') input: Schema.ContactLostInput,
    @CurrentCaller() caller: Caller,
  ): Promise<Schema.ReportReceipt> {
    return this.commands.execute(new ReportContactLost(input, agentOf(input, caller)));
  }
}

function agentOf({ cluster }: { cluster: string }, caller: Caller): Origin {
  caller.requireCluster(cluster);
  return { actor: caller.actor('AGENT'), correlationId: caller.correlationId };
}
