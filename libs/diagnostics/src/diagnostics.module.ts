import { Module } from '@nestjs/common';
import { DiagnoseFailures } from './diagnose-failures.js';
import { DiagnosticsQueue } from './diagnostics-queue.js';
import { DiagnosticsRepository } from './diagnostics.repository.js';
import { ExpireDiagnostics } from './expire-diagnostics.js';

@Module({
  providers: [DiagnosticsQueue, DiagnosticsRepository, DiagnoseFailures, ExpireDiagnostics],
  exports: [DiagnosticsQueue, DiagnosticsRepository],
})
export class DiagnosticsModule {}
