import { CommandBus, QueryBus } from '@nestjs/cqrs';
import { Args, Mutation, Query, Resolver } from '@nestjs/graphql';
import { type Caller, CurrentCaller } from '../access/caller.js';
import type * as Schema from '../graphql/schema.generated.js';
import { ListClusters } from './list-clusters.query.js';
import { RetireCluster } from './retire-cluster.command.js';

@Resolver()
export class ClustersResolver {
  constructor(
    private readonly commands: CommandBus,
    private readonly queries: QueryBus,
  ) {}

  @Query()
  clusters(
    @Args() { atLeast }: Schema.QueryClustersArgs,
    @CurrentCaller() caller: Caller,
  ): Promise<Schema.Cluster[]> {
    return this.queries.execute(new ListClusters(caller.principal.scopes, atLeast));
  }

  @Mutation()
  retireCluster(
    @Args() { name, why }: Schema.MutationRetireClusterArgs,
    @CurrentCaller() caller: Caller,
  ): Promise<Schema.ClusterReceipt> {
    caller.requireCluster(name, 'name');
    const origin = { actor: caller.actor('USER'), correlationId: caller.correlationId };
    return this.commands.execute(new RetireCluster(name, why ?? null, origin));
  }
}
