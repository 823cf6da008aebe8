import { CommandBus, QueryBus } from '@nestjs/cqrs';
import { Args, Mutation, Query, Resolver } from '@nestjs/graphql';
import { CurrentCaller, type Caller } from '../access/caller.js';
import type { Connection } from '../graphql/paging.js';
import type {
  ClaimInput,
  EvidenceReceipt,
  Lease,
  ProgressInput,
  QueryWorkQueueArgs,
  WorkItem,
} from '../graphql/schema.generated.js';
import { ClaimWork } from './claim-work.command.js';
import { GiveEvidence } from './give-evidence.command.js';
import { ListWork } from './list-work.query.js';

@Resolver()
export class WorkResolver {
  constructor(
    private readonly commands: CommandBus,
    private readonly queries: QueryBus,
  ) {}

  @Query()
  workQueue(
    @CurrentCaller() caller: Caller,
    @Args() page: QueryWorkQueueArgs,
  ): Promise<Connection<WorkItem>> {
    return this.queries.execute(new ListWork(caller.principal.scopes, page));
  }

  @Mutation()
  claimWork(@CurrentCaller() caller: Caller, @Args('input') input: ClaimInput): Promise<Lease | null> {
    if (input.deploymentId != null) caller.requireDeployment(input.deploymentId);
    return this.commands.execute(new ClaimWork(caller, input));
  }

  @Mutation()
  renewLease(@CurrentCaller() caller: Caller, @Args('token') token: string): Promise<EvidenceReceipt> {
    return this.commands.execute(new GiveEvidence(caller, token, null));
  }

  @Mutation()
  reportProgress(
    @CurrentCaller() caller: Caller,
    @Args('input') input: ProgressInput,
  ): Promise<EvidenceReceipt> {
    return this.commands.execute(new GiveEvidence(caller, input.leaseToken, input));
  }
}
