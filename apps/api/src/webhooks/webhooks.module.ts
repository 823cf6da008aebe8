import { Module } from '@nestjs/common';
import { NotificationsModule } from '#notifications/notifications.module';
import { DeleteWebhookHandler, RedeliverWebhookHandler } from './change-webhook.command.js';
import { CreateWebhookHandler } from './create-webhook.command.js';
import { ListDeliveriesHandler, ListWebhooksHandler } from './list-webhooks.query.js';
import { WebhooksResolver } from './webhooks.resolver.js';

@Module({
  imports: [NotificationsModule],
  providers: [
    WebhooksResolver,
    CreateWebhookHandler,
    DeleteWebhookHandler,
    RedeliverWebhookHandler,
    ListWebhooksHandler,
    ListDeliveriesHandler,
  ],
})
export class WebhooksModule {}
