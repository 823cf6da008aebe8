import { Module } from '@nestjs/common';
import { GetStatusHandler } from './get-status.query.js';
import { Horizons } from './horizons.js';
import { ListPodsHandler } from './list-pods.query.js';
import { CountPhasesHandler, ListStatusesHandler } from './list-statuses.query.js';
import { StatusFeed } from './status-feed.js';
import { StatusesResolver } from './statuses.resolver.js';

@Module({
  providers: [
    StatusesResolver,
    StatusFeed,
    Horizons,
    GetStatusHandler,
    ListStatusesHandler,
    CountPhasesHandler,
    ListPodsHandler,
  ],
  exports: [Horizons],
})
export class StatusesModule {}
