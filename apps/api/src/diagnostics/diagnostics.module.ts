import { Module } from '@nestjs/common';
import { ClaimDiagnosticsHandler } from './claim-diagnostics.command.js';
import { DiagnosticsConfig } from './diagnostics-config.js';
import { DiagnosticsResolver } from './diagnostics.resolver.js';
import { FindDiagnosticsHandler, ListDiagnosticsHandler } from './read-diagnostics.query.js';
import { ReportDiagnosticsHandler } from './report-diagnostics.command.js';
import { RequestDiagnosticsHandler } from './request-diagnostics.command.js';

@Module({
  providers: [
    DiagnosticsConfig,
    DiagnosticsResolver,
    RequestDiagnosticsHandler,
    ClaimDiagnosticsHandler,
    ReportDiagnosticsHandler,
    FindDiagnosticsHandler,
    ListDiagnosticsHandler,
  ],
})
export class DiagnosticsModule {}
