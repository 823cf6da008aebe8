import { Module } from '@nestjs/common';
import { WorkerRepository } from '#database/operational/worker.repository';
import { Sweep } from './sweep.js';

@Module({ providers: [Sweep, WorkerRepository] })
export class SweeperModule {}
