import { Module } from '@nestjs/common';
import { NotificationsModule } from '#notifications/notifications.module';
import { FleetMetrics } from './fleet-metrics.js';

@Module({ imports: [NotificationsModule], providers: [FleetMetrics] })
export class MetricsModule {}
