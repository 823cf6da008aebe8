import { Module } from '@nestjs/common';
import { GetHistoryHandler } from './get-history.query.js';
import { HistoryResolver } from './history.resolver.js';
import { GetRevisionHandler, ListRevisionsHandler, MeasureStagesHandler } from './list-revisions.query.js';

@Module({
  providers: [
    HistoryResolver,
    GetHistoryHandler,
    ListRevisionsHandler,
    GetRevisionHandler,
    MeasureStagesHandler,
  ],
})
export class HistoryModule {}
