import { Module } from '@nestjs/common';
import { ManifestRepository } from '#database/operational/manifest.repository';
import { WorkModule } from '../work/work.module.js';
import { GetManifestsHandler, ListApplyTargetsHandler } from './applier.queries.js';
import { IntentsResolver } from './intents.resolver.js';
import { RecordIntentHandler } from './record-intent.command.js';
import { TakeActionHandler } from './take-action.command.js';

@Module({
  imports: [WorkModule],
  providers: [
    IntentsResolver,
    ManifestRepository,
    RecordIntentHandler,
    TakeActionHandler,
    GetManifestsHandler,
    ListApplyTargetsHandler,
  ],
})
export class IntentsModule {}
