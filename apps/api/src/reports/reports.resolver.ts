import { CommandBus } from '@nestjs/cqrs';
import { Args, Mutation, Resolver } from '@nestjs/graphql';
import type { Origin } from '#commands/append-facts';
import { CandorError } from '#domain/errors';
import { type Caller, CurrentCaller } from '../access/caller.js';
import type * as Schema from '../graphql/schema.generated.js';
import { ConfirmView, ReportContactLost } from './confirm-view.command.js';
import { RecordRefusal, RecordReport } from './record-report.command.js';
import { RegisterAgent } from './register-agent.command.js';
import { parseDeploymentReport, parsePodReport, type Report } from './report-input.js';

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
    return this.record(input, agentOf(input, caller), parseDeploymentReport);
  }

  @Mutation()
  reportPodStatuses(
    @Args('input') input: Schema.PodReportInput,
    @CurrentCaller() caller: Caller,
  ): Promise<Schema.ReportReceipt> {
    return this.record(input, agentOf(input, caller), parsePodReport);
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

  private async record<Input extends Schema.PodReportInput>(
    input: Input,
    origin: Origin,
    parse: (input: Input) => Report,
  ): Promise<Schema.ReportReceipt> {
    try {
      return await this.commands.execute(new RecordReport(parse(input), origin));
    } catch (error) {
      const refused =
        error instanceof CandorError && ['BAD_USER_INPUT', 'LIMIT_EXCEEDED'].includes(error.code);
      if (refused) await this.commands.execute(new RecordRefusal(input, origin));
      throw error;
    }
  }
}

function agentOf({ cluster }: { cluster: string }, caller: Caller): Origin {
  caller.requireCluster(cluster);
  return { actor: caller.actor('AGENT'), correlationId: caller.correlationId };
}
