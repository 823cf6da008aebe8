import { Command, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import { DiagnosticsQueue } from '#diagnostics/diagnostics-queue';
import { DiagnosticsRepository } from '#diagnostics/diagnostics.repository';
import { coversCluster } from '#domain/access/principal';
import { CandorError } from '#domain/errors';
import { Clock } from '#engine/clock';
import type { Caller } from '../access/caller.js';
import type { DiagnosticsResultInput, DiagnosticsState } from '../graphql/schema.generated.js';
import { parseResult } from './parse-result.js';

export class ReportDiagnostics extends Command<DiagnosticsState> {
  constructor(
    readonly caller: Caller,
    readonly input: DiagnosticsResultInput,
  ) {
    super();
  }
}

@CommandHandler(ReportDiagnostics)
export class ReportDiagnosticsHandler implements ICommandHandler<ReportDiagnostics> {
  constructor(
    private readonly clock: Clock,
    private readonly queue: DiagnosticsQueue,
    private readonly requests: DiagnosticsRepository,
  ) {}

  async execute({ caller, input }: ReportDiagnostics): Promise<DiagnosticsState> {
    const now = this.clock.now();
    const request = await this.requests.find(input.id, now);
    // One answer for both, so that a token cannot tell which requests exist outside its scopes.
    if (!request || !coversCluster(caller.principal.scopes, request.cluster)) {
      throw new CandorError('NOT_FOUND', "This token's cluster has no such request for diagnostics", {
        field: 'id',
      });
    }

    const result = parseResult(input, this.queue.settings.maxBytes);
    if (await this.requests.finish(request.id, result, now)) {
      await this.queue.recordOutcome(request, result.state, caller.actor('AGENT'));
      return result.state;
    }

    const { state, answerBy } = (await this.requests.find(request.id, now)) ?? request;
    // A retry after a lost answer. The first result stands.
    if (state === 'COMPLETED' || state === 'FAILED') return state;
    if (state === 'PENDING' && answerBy > now) {
      throw new CandorError('CONFLICT', 'That request has not been claimed', {
        field: 'id',
        reason: 'NOT_CLAIMED',
      });
    }
    throw new CandorError('CONFLICT', 'That request has expired', { field: 'id', reason: 'EXPIRED' });
  }
}
