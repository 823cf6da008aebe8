import { Module } from '@nestjs/common';
import { RepairsResolver } from './repairs.resolver.js';
import { ReportRepairHandler } from './report-repair.command.js';

@Module({ providers: [RepairsResolver, ReportRepairHandler] })
export class RepairsModule {}
