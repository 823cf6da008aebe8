import { Command, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import { findDiagnostics, finishDiagnostics } from '#database/operational/diagnostics';
import { coversCluster } from '#domain/access/principal';
import { CandorError } from '#domain/errors';
import { recordDiagnosticsOutcome } from '#host/diagnostics';
import { Host } from '#host/host';
import type { Caller } from '../access/caller.js';
import type { DiagnosticsResultInput, DiagnosticsState } from '../graphql/schema.generated.js';
import { DiagnosticsConfig } from './diagnostics-config.js';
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
    private readonly host: Host,
    private readonly config: DiagnosticsConfig,
  ) {}

  async execute({ caller, input }: ReportDiagnostics): Promise<DiagnosticsState> {
    const { database } = this.host;
    const now = this.host.clock.now();
    const request = await findDiagnostics(database, input.id, now);
    // One answer for both, so that a token cannot tell which requests exist outside its scopes.
    if (!request || !coversCluster(caller.principal.scopes, request.cluster)) {
      throw new CandorError('NOT_FOUND', "This token's cluster has no such request for diagnostics", {
        field: 'id',
      });
    }

    const result = parseResult(input, this.config.settings.maxBytes);
    if (await finishDiagnostics(database, request.id, result, now)) {
      await recordDiagnosticsOutcome(this.host, request, result.state, caller.actor('AGENT'));
      return result.state;
    }

    const { state, answerBy } = (await findDiagnostics(database, request.id, now)) ?? request;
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
