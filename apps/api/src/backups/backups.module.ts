import { Module } from '@nestjs/common';
import { DriversApiModule } from '../drivers/drivers.module.js';
import { WorkModule } from '../work/work.module.js';
import { BackUpHandler } from './back-up.command.js';
import { GetBackupHandler, ListBackupsHandler } from './backups.queries.js';
import { BackupsResolver } from './backups.resolver.js';
import { RestoreHandler } from './restore.command.js';

@Module({
  imports: [DriversApiModule, WorkModule],
  providers: [BackupsResolver, ListBackupsHandler, GetBackupHandler, BackUpHandler, RestoreHandler],
})
export class BackupsModule {}
