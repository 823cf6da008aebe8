import { Module } from '@nestjs/common';
import { DeliverNotifications } from './deliver.js';
import { DeliveryRepository } from './delivery.repository.js';
import { PlanNotifications } from './plan-notifications.js';
import { WebhookRepository } from './webhook.repository.js';

@Module({
  providers: [DeliveryRepository, WebhookRepository],
  exports: [DeliveryRepository, WebhookRepository],
})
export class NotificationsModule {}

/** Apart, so that only the projector reads their settings. */
@Module({ imports: [NotificationsModule], providers: [PlanNotifications, DeliverNotifications] })
export class NotificationDutiesModule {}
