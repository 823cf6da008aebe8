import { Module } from '@nestjs/common';
import { DiagnosticsModule } from '#diagnostics/diagnostics.module';
import { ClaimDiagnosticsHandler } from './claim-diagnostics.command.js';
import { DiagnosticsResolver } from './diagnostics.resolver.js';
import { FindDiagnosticsHandler, ListDiagnosticsHandler } from './read-diagnostics.query.js';
import { ReportDiagnosticsHandler } from './report-diagnostics.command.js';
import { RequestDiagnosticsHandler } from './request-diagnostics.command.js';

@Module({
  imports: [DiagnosticsModule],
  providers: [
    DiagnosticsResolver,
    RequestDiagnosticsHandler,
    ClaimDiagnosticsHandler,
    ReportDiagnosticsHandler,
    FindDiagnosticsHandler,
    ListDiagnosticsHandler,
  ],
})
export class DiagnosticsApiModule {}
