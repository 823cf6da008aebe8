import { Command, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import {
  DELIVERIES_CHANNEL,
  type Delivery,
  pageDeliveries,
  queueAgain,
} from '#database/operational/webhooks/deliveries';
import { WebhookTarget } from '#database/operational/webhooks/webhook.entity';
import { coversScopes } from '#domain/access/principal';
import { CandorError } from '#domain/errors';
import { Host } from '#host/host';
import type { Caller } from '../access/caller.js';
import type { Webhook } from '../graphql/schema.generated.js';
import { describeWebhook } from './describe-webhook.js';

export class DeleteWebhook extends Command<Webhook> {
  constructor(
    readonly id: string,
    readonly caller: Caller,
  ) {
    super();
  }
}

@CommandHandler(DeleteWebhook)
export class DeleteWebhookHandler implements ICommandHandler<DeleteWebhook> {
  constructor(private readonly host: Host) {}

  async execute({ id, caller }: DeleteWebhook): Promise<Webhook> {
    const target = await ownTarget(this.host, id, caller);
    if (!target) throw new CandorError('NOT_FOUND', 'No webhook has that id', { field: 'id' });
    const fact = { type: 'WebhookDeleted', data: { id, name: target.name } } as const;
    await this.host.audit('webhooks', fact, caller.actor('USER'), caller.correlationId);
    await this.host.database.orm.manager.delete(WebhookTarget, { id });
    return describeWebhook(target);
  }
}

export class RedeliverWebhook extends Command<Delivery> {
  constructor(
    readonly deliveryId: string,
    readonly caller: Caller,
  ) {
    super();
  }
}

@CommandHandler(RedeliverWebhook)
export class RedeliverWebhookHandler implements ICommandHandler<RedeliverWebhook> {
  constructor(private readonly host: Host) {}

  async execute({ deliveryId, caller }: RedeliverWebhook): Promise<Delivery> {
    const { database } = this.host;
    const [delivery] = await pageDeliveries(database, { id: deliveryId }, null, 1);
    if (!delivery || !(await ownTarget(this.host, delivery.webhookId, caller))) {
      throw new CandorError('NOT_FOUND', 'No delivery has that id', { field: 'deliveryId' });
    }
    const now = this.host.clock.now();
    await queueAgain(database, deliveryId, now);
    database.notify(DELIVERIES_CHANNEL);
    return { ...delivery, state: 'PENDING', nextAttemptAt: now };
  }
}

async function ownTarget(host: Host, id: string, caller: Caller): Promise<WebhookTarget | null> {
  const target = await host.database.orm.manager.findOneBy(WebhookTarget, { id });
  return target && coversScopes(caller.principal.scopes, target.scopes) ? target : null;
}
