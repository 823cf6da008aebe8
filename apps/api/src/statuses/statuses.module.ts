import { Module } from '@nestjs/common';
import { AgesReader } from './ages-reader.js';
import { GetStatusHandler } from './get-status.query.js';
import { ListPodsHandler } from './list-pods.query.js';
import { CountPhasesHandler, ListStatusesHandler } from './list-statuses.query.js';
import { StatusFeed } from './status-feed.js';
import { StatusesResolver } from './statuses.resolver.js';

@Module({
  providers: [
    StatusesResolver,
    StatusFeed,
    AgesReader,
    GetStatusHandler,
    ListStatusesHandler,
    CountPhasesHandler,
    ListPodsHandler,
  ],
  exports: [AgesReader],
})
export class StatusesModule {}
