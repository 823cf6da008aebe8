import { CommandBus, QueryBus } from '@nestjs/cqrs';
import { Args, Mutation, Query, Resolver } from '@nestjs/graphql';
import { CurrentCaller, type Caller } from '../access/caller.js';
import type {
  Diagnostics,
  DiagnosticsRequest,
  DiagnosticsState,
  MutationClaimDiagnosticsArgs,
  MutationReportDiagnosticsArgs,
  QueryDeploymentDiagnosticsArgs,
} from '../graphql/schema.generated.js';
import { ClaimDiagnostics } from './claim-diagnostics.command.js';
import { FindDiagnostics, ListDiagnostics } from './read-diagnostics.query.js';
import { ReportDiagnostics } from './report-diagnostics.command.js';
import { RequestDiagnostics } from './request-diagnostics.command.js';

@Resolver()
export class DiagnosticsResolver {
  constructor(
    private readonly commands: CommandBus,
    private readonly queries: QueryBus,
  ) {}

  @Query()
  async diagnostics(@CurrentCaller() caller: Caller, @Args('id') id: string): Promise<Diagnostics | null> {
    const found = await this.queries.execute(new FindDiagnostics(id));
    return found && caller.mayRead(found.deploymentId) ? found : null;
  }

  @Query()
  deploymentDiagnostics(
    @CurrentCaller() caller: Caller,
    @Args() { deploymentId, revision }: QueryDeploymentDiagnosticsArgs,
  ): Promise<Diagnostics[]> {
    caller.requireDeployment(deploymentId);
    return this.queries.execute(new ListDiagnostics(deploymentId, revision ?? null));
  }

  @Mutation()
  requestDiagnostics(
    @CurrentCaller() caller: Caller,
    @Args('deploymentId') deploymentId: string,
  ): Promise<Diagnostics> {
    caller.requireDeployment(deploymentId);
    const order = { deploymentId, actor: caller.actor('USER'), correlationId: caller.correlationId };
    return this.commands.execute(new RequestDiagnostics(order));
  }

  @Mutation()
  claimDiagnostics(
    @CurrentCaller() caller: Caller,
    @Args() { cluster, waitSeconds }: MutationClaimDiagnosticsArgs,
  ): Promise<DiagnosticsRequest | null> {
    caller.requireCluster(cluster);
    return this.commands.execute(new ClaimDiagnostics(caller, cluster, waitSeconds ?? 0));
  }

  @Mutation()
  reportDiagnostics(
    @CurrentCaller() caller: Caller,
    @Args() { input }: MutationReportDiagnosticsArgs,
  ): Promise<DiagnosticsState> {
    return this.commands.execute(new ReportDiagnostics(caller, input));
  }
}
