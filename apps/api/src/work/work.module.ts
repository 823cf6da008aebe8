import { Module } from '@nestjs/common';
import { WorkerRepository } from '#database/operational/worker.repository';
import { ClaimWorkHandler } from './claim-work.command.js';
import { GiveEvidenceHandler } from './give-evidence.command.js';
import { ListWorkHandler } from './list-work.query.js';
import { WorkDispatcher } from './work-dispatcher.js';
import { WorkResolver } from './work.resolver.js';
import { WorkerPresence } from './worker-presence.js';

@Module({
  providers: [
    WorkResolver,
    WorkDispatcher,
    WorkerPresence,
    WorkerRepository,
    ClaimWorkHandler,
    GiveEvidenceHandler,
    ListWorkHandler,
  ],
  exports: [WorkerPresence],
})
export class WorkModule {}
