import { Module } from '@nestjs/common';
import { ManifestRepository } from '#database/operational/manifest.repository';
import { DriversModule } from '#drivers/drivers.module';
import { WorkModule } from '../work/work.module.js';
import { AddDriverHandler } from './add-driver.command.js';
import { DeployWithDriverHandler } from './deploy.command.js';
import { DriverIntents } from './driver-intents.js';
import {
  ListDriverDeploymentsHandler,
  ListDriversHandler,
  RenderRevisionHandler,
} from './drivers.queries.js';
import { DriversResolver } from './drivers.resolver.js';
import { PromoteHandler } from './promote.command.js';

@Module({
  imports: [DriversModule, WorkModule],
  providers: [
    DriversResolver,
    DriverIntents,
    ManifestRepository,
    AddDriverHandler,
    DeployWithDriverHandler,
    PromoteHandler,
    ListDriversHandler,
    ListDriverDeploymentsHandler,
    RenderRevisionHandler,
  ],
  exports: [DriversModule, DriverIntents],
})
export class DriversApiModule {}
