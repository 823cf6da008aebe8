import { Command, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import { type DiagnosticsOrder, DiagnosticsQueue } from '#diagnostics/diagnostics-queue';
import type { DiagnosticsRow } from '#diagnostics/diagnostics.entity';
import { DiagnosticsRepository } from '#diagnostics/diagnostics.repository';
import { CandorError } from '#domain/errors';
import { Clock } from '#engine/clock';

export class RequestDiagnostics extends Command<DiagnosticsRow> {
  constructor(readonly order: DiagnosticsOrder) {
    super();
  }
}

@CommandHandler(RequestDiagnostics)
export class RequestDiagnosticsHandler implements ICommandHandler<RequestDiagnostics> {
  constructor(
    private readonly clock: Clock,
    private readonly queue: DiagnosticsQueue,
    private readonly requests: DiagnosticsRepository,
  ) {}

  async execute({ order }: RequestDiagnostics): Promise<DiagnosticsRow> {
    const { settings } = this.queue;
    const open = await this.requests.countOpen(order.deploymentId, this.clock.now());
    if (open >= settings.maxOpenPerDeployment) {
      throw new CandorError(
        'LIMIT_EXCEEDED',
        `${order.deploymentId} already has ${open} requests that await its agent`,
      );
    }
    return this.queue.add(order);
  }
}
