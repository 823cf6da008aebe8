import { QueryBus } from '@nestjs/cqrs';
import { Args, Query, Resolver } from '@nestjs/graphql';
import { type Caller, CurrentCaller } from '../access/caller.js';
import type { Connection } from '../graphql/paging.js';
import type { Event, QueryEventsArgs } from '../graphql/schema.generated.js';
import { ListEvents } from './list-events.query.js';

@Resolver()
export class AuditResolver {
  constructor(private readonly queries: QueryBus) {}

  @Query()
  events(@Args() args: QueryEventsArgs, @CurrentCaller() caller: Caller): Promise<Connection<Event>> {
    return this.queries.execute(new ListEvents(args, caller.principal.scopes));
  }
}
