import { QueryBus } from '@nestjs/cqrs';
import { Args, Query, Resolver, Subscription } from '@nestjs/graphql';
import type { PresentedStatus } from '#domain/freshness/present';
import { type Caller, CurrentCaller } from '../access/caller.js';
import type { Connection } from '../graphql/paging.js';
import type * as Schema from '../graphql/schema.generated.js';
import { GetStatus } from './get-status.query.js';
import { ListPods } from './list-pods.query.js';
import { CountPhases, ListStatuses } from './list-statuses.query.js';
import { StatusFeed } from './status-feed.js';

@Resolver()
export class StatusesResolver {
  constructor(
    private readonly queries: QueryBus,
    private readonly feed: StatusFeed,
  ) {}

  @Query()
  deploymentStatus(
    @Args() args: Schema.QueryDeploymentStatusArgs,
    @CurrentCaller() caller: Caller,
  ): Promise<PresentedStatus | null> {
    caller.requireDeployment(args.id, 'id');
    return this.queries.execute(new GetStatus(args));
  }

  @Query()
  deploymentStatuses(
    @Args() args: Schema.QueryDeploymentStatusesArgs,
    @CurrentCaller() caller: Caller,
  ): Promise<Connection<PresentedStatus>> {
    return this.queries.execute(new ListStatuses(args, caller.principal.scopes));
  }

  @Query()
  phaseCounts(
    @Args() { filter }: Schema.QueryPhaseCountsArgs,
    @CurrentCaller() caller: Caller,
  ): Promise<Schema.PhaseCount[]> {
    return this.queries.execute(new CountPhases(filter ?? {}, caller.principal.scopes));
  }

  @Query()
  podStatuses(
    @Args() args: Schema.QueryPodStatusesArgs,
    @CurrentCaller() caller: Caller,
  ): Promise<Connection<Schema.PodStatus>> {
    return this.queries.execute(new ListPods(args, caller.principal.scopes));
  }

  @Subscription('deploymentStatusChanged', { resolve: (status: PresentedStatus) => status })
  deploymentStatusChanged(
    @Args() { filter }: Schema.SubscriptionDeploymentStatusChangedArgs,
    @CurrentCaller() caller: Caller,
  ): Promise<AsyncGenerator<PresentedStatus>> {
    return this.feed.subscribe({ filter: filter ?? {}, scopes: caller.principal.scopes }, caller.signal);
  }
}
