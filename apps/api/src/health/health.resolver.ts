import { QueryBus } from '@nestjs/cqrs';
import { Args, Parent, Query, ResolveField, Resolver } from '@nestjs/graphql';
import { Database } from '#database/database';
import { namesCluster } from '#domain/access/principal';
import type { PresentedStatus } from '#domain/freshness/present';
import { sumConditions } from '#read-models/statuses/tallies';
import { CurrentCaller, type Caller } from '../access/caller.js';
import { describeCluster } from '../clusters/list-clusters.query.js';
import type { Connection, LazyConnection } from '../graphql/paging.js';
import type * as Schema from '../graphql/schema.generated.js';
import { statusConnection } from '../statuses/list-statuses.query.js';
import { ListGroups } from './list-groups.query.js';
import { RollUpHealth, type SelectedRollUp } from './roll-up.query.js';

@Resolver()
export class HealthResolver {
  constructor(private readonly queries: QueryBus) {}

  @Query()
  async stackHealth(
    @Args('stack') stack: string,
    @CurrentCaller() caller: Caller,
  ): Promise<(SelectedRollUp & { stack: string }) | null> {
    const rolledUp = await this.queries.execute(new RollUpHealth({ stack }, caller.principal.scopes));
    return rolledUp.deploymentCount > 0 ? { ...rolledUp, stack } : null;
  }

  @Query()
  async clusterHealth(
    @Args('cluster') name: string,
    @CurrentCaller() caller: Caller,
  ): Promise<(SelectedRollUp & { cluster: Schema.Cluster }) | null> {
    const { scopes } = caller.principal;
    const rolledUp = await this.queries.execute(new RollUpHealth({ cluster: name }, scopes));
    if (rolledUp.deploymentCount === 0 && !namesCluster(scopes, name)) return null;
    const cluster = describeCluster(rolledUp.selection.ages, name, scopes);
    // Even with no deployment in it, a silent cluster is not known to be healthy.
    return (
      cluster && { ...rolledUp, cluster, health: cluster.freshness === 'FRESH' ? rolledUp.health : 'UNKNOWN' }
    );
  }

  @Query()
  healthGroups(
    @Args() args: Schema.QueryHealthGroupsArgs,
    @CurrentCaller() caller: Caller,
  ): Promise<LazyConnection<Schema.GroupHealth>> {
    caller.checkFilter(args.filter);
    return this.queries.execute(new ListGroups(args, caller.principal.scopes));
  }
}

/** The fields that a stack's and a cluster's roll-up share. */
export function membersResolver(type: 'StackHealth' | 'ClusterHealth'): new (database: Database) => object {
  @Resolver(type)
  class MembersResolver {
    constructor(private readonly database: Database) {}

    @ResolveField()
    conditions(@Parent() { selection }: SelectedRollUp): Promise<Schema.Condition[]> {
      return sumConditions(this.database, selection);
    }

    @ResolveField()
    deployments(
      @Parent() { selection }: SelectedRollUp,
      @Args() page: Schema.StackHealthDeploymentsArgs,
    ): Promise<Connection<PresentedStatus>> {
      return statusConnection(this.database, selection, { ...page, order: 'WORST_FIRST' });
    }
  }
  return MembersResolver;
}
