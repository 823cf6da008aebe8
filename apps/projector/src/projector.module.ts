import { Module } from '@nestjs/common';
import { DiscoveryModule } from '@nestjs/core';
import { AccessModule } from '#access/access.module';
import { DiagnosticsModule } from '#diagnostics/diagnostics.module';
import { Probes } from '#host/http/probes';
import { NotificationDutiesModule } from '#notifications/notifications.module';
import { Leader } from './leader.js';
import { ProjectionModule } from './projection/projection.module.js';
import { RetentionModule } from './retention/retention.module.js';
import { SweeperModule } from './sweeper/sweeper.module.js';
import { Upgrade } from './upgrade.js';

@Module({
  imports: [
    DiscoveryModule,
    AccessModule,
    ProjectionModule,
    SweeperModule,
    RetentionModule,
    NotificationDutiesModule,
    DiagnosticsModule,
  ],
  providers: [Leader, Probes, Upgrade],
})
export class ProjectorModule {}
