import { QueryBus } from '@nestjs/cqrs';
import { Args, Query, Resolver } from '@nestjs/graphql';
import { type Caller, CurrentCaller } from '../access/caller.js';
import type { Connection } from '../graphql/paging.js';
import type * as Schema from '../graphql/schema.generated.js';
import { GetHistory } from './get-history.query.js';
import { GetRevision, ListRevisions, MeasureStages } from './list-revisions.query.js';

@Resolver()
export class HistoryResolver {
  constructor(private readonly queries: QueryBus) {}

  @Query()
  statusHistory(
    @Args() args: Schema.QueryStatusHistoryArgs,
    @CurrentCaller() caller: Caller,
  ): Promise<Connection<Schema.StatusTransition>> {
    caller.requireDeployment(args.deploymentId);
    return this.queries.execute(new GetHistory(args));
  }

  @Query()
  revisions(
    @Args() args: Schema.QueryRevisionsArgs,
    @CurrentCaller() caller: Caller,
  ): Promise<Connection<Schema.Revision>> {
    caller.requireDeployment(args.deploymentId);
    return this.queries.execute(new ListRevisions(args));
  }

  @Query()
  revision(
    @Args() args: Schema.QueryRevisionArgs,
    @CurrentCaller() caller: Caller,
  ): Promise<Schema.Revision | null> {
    caller.requireDeployment(args.deploymentId);
    return this.queries.execute(new GetRevision(args));
  }

  @Query()
  stageDurations(@CurrentCaller() caller: Caller): Promise<Schema.StageDuration[]> {
    return this.queries.execute(new MeasureStages(caller.principal.scopes));
  }
}
