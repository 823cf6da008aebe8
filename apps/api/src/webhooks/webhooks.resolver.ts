import { CommandBus, QueryBus } from '@nestjs/cqrs';
import { Args, Mutation, Query, Resolver } from '@nestjs/graphql';
import { type Caller, CurrentCaller } from '../access/caller.js';
import type { Connection } from '../graphql/paging.js';
import type * as Schema from '../graphql/schema.generated.js';
import { DeleteWebhook, RedeliverWebhook } from './change-webhook.command.js';
import { CreateWebhook } from './create-webhook.command.js';
import { ListDeliveries, ListWebhooks } from './list-webhooks.query.js';

@Resolver()
export class WebhooksResolver {
  constructor(
    private readonly commands: CommandBus,
    private readonly queries: QueryBus,
  ) {}

  @Query()
  webhooks(@CurrentCaller() caller: Caller): Promise<Schema.Webhook[]> {
    return this.queries.execute(new ListWebhooks(caller.principal.scopes));
  }

  @Query()
  webhookDeliveries(
    @Args() args: Schema.QueryWebhookDeliveriesArgs,
    @CurrentCaller() caller: Caller,
  ): Promise<Connection<Schema.WebhookDelivery>> {
    return this.queries.execute(new ListDeliveries(args, caller.principal.scopes));
  }

  @Mutation()
  createWebhook(
    @Args('input') input: Schema.WebhookInput,
    @CurrentCaller() caller: Caller,
  ): Promise<Schema.CreatedWebhook> {
    return this.commands.execute(new CreateWebhook(input, caller));
  }

  @Mutation()
  deleteWebhook(@Args('id') id: string, @CurrentCaller() caller: Caller): Promise<Schema.Webhook> {
    return this.commands.execute(new DeleteWebhook(id, caller));
  }

  @Mutation()
  redeliverWebhook(
    @Args('deliveryId') id: string,
    @CurrentCaller() caller: Caller,
  ): Promise<Schema.WebhookDelivery> {
    return this.commands.execute(new RedeliverWebhook(id, caller));
  }
}
