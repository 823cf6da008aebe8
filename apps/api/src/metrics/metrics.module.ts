import { Module } from '@nestjs/common';
import { FleetMetrics } from './fleet-metrics.js';

@Module({ providers: [FleetMetrics] })
export class MetricsModule {}
