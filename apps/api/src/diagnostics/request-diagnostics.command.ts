import { Command, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import { countOpenRequests, type DiagnosticsRow } from '#database/operational/diagnostics';
import { CandorError } from '#domain/errors';
import { queueDiagnostics, type DiagnosticsOrder } from '#host/diagnostics';
import { Host } from '#host/host';
import { DiagnosticsConfig } from './diagnostics-config.js';

export class RequestDiagnostics extends Command<DiagnosticsRow> {
  constructor(readonly order: DiagnosticsOrder) {
    super();
  }
}

@CommandHandler(RequestDiagnostics)
export class RequestDiagnosticsHandler implements ICommandHandler<RequestDiagnostics> {
  constructor(
    private readonly host: Host,
    private readonly config: DiagnosticsConfig,
  ) {}

  async execute({ order }: RequestDiagnostics): Promise<DiagnosticsRow> {
    const { settings } = this.config;
    const open = await countOpenRequests(this.host.database, order.deploymentId, this.host.clock.now());
    if (open >= settings.maxOpenPerDeployment) {
      throw new CandorError(
        'LIMIT_EXCEEDED',
        `${order.deploymentId} already has ${open} requests that await its agent`,
      );
    }
    return queueDiagnostics(this.host, settings, order);
  }
}
