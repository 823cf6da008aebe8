import { Module } from '@nestjs/common';
import { ConfirmViewHandler, ReportContactLostHandler } from './confirm-view.command.js';
import { RecordReportHandler } from './record-report.command.js';
import { RegisterAgentHandler } from './register-agent.command.js';
import { ReportsResolver } from './reports.resolver.js';

@Module({
  providers: [
    ReportsResolver,
    RegisterAgentHandler,
    RecordReportHandler,
    ConfirmViewHandler,
    ReportContactLostHandler,
  ],
})
export class ReportsModule {}
