import { type IQueryHandler, Query, QueryHandler } from '@nestjs/cqrs';
import { countDeliveries, type Delivery, pageDeliveries } from '#database/operational/webhooks/deliveries';
import { WebhookTarget } from '#database/operational/webhooks/webhook.entity';
import { coversScopes, type Scopes } from '#domain/access/principal';
import { Host } from '#host/host';
import { type Connection, connection, decodeCursor, pageSize } from '../graphql/paging.js';
import type { QueryWebhookDeliveriesArgs, Webhook } from '../graphql/schema.generated.js';
import { describeWebhook } from './describe-webhook.js';

export class ListWebhooks extends Query<Webhook[]> {
  constructor(readonly scopes: Scopes) {
    super();
  }
}

@QueryHandler(ListWebhooks)
export class ListWebhooksHandler implements IQueryHandler<ListWebhooks> {
  constructor(private readonly host: Host) {}

  async execute({ scopes }: ListWebhooks): Promise<Webhook[]> {
    return (await targetsWithin(this.host, scopes)).map(describeWebhook);
  }
}

export class ListDeliveries extends Query<Connection<Delivery>> {
  constructor(
    readonly args: QueryWebhookDeliveriesArgs,
    readonly scopes: Scopes,
  ) {
    super();
  }
}

@QueryHandler(ListDeliveries)
export class ListDeliveriesHandler implements IQueryHandler<ListDeliveries> {
  constructor(private readonly host: Host) {}

  async execute({ args, scopes }: ListDeliveries): Promise<Connection<Delivery>> {
    const { database } = this.host;
    const size = pageSize(args.first);
    const ids = (await targetsWithin(this.host, scopes)).map(({ id }) => id);
    const filter = { webhookIds: ids.filter((id) => id === (args.webhookId ?? id)) };
    const after = args.after ? decodeCursor(args.after, ['number', 'string']) : null;
    return connection(
      await pageDeliveries(database, filter, after, size + 1),
      size,
      ({ createdAt, id }) => [createdAt, id],
      async () => (await countDeliveries(database, filter)).reduce((total, { count }) => total + count, 0),
    );
  }
}

async function targetsWithin(host: Host, scopes: Scopes): Promise<WebhookTarget[]> {
  const targets = await host.database.orm.manager.find(WebhookTarget, { order: { name: 'ASC' } });
  return targets.filter((target) => coversScopes(scopes, target.scopes));
}
