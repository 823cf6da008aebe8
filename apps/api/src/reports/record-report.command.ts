import { Command, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import { CandorError } from '#domain/errors';
import { Engine } from '#engine/engine';
import { recordRefusal, recordReport } from '#engine/ingest/record-report';
import type { Origin } from '#engine/write/append-facts';
import type { DeploymentReportInput, ReportReceipt } from '../graphql/schema.generated.js';
import { parseDeploymentReport, parsePodReport } from './report-input.js';

const PARSERS = { deployments: parseDeploymentReport, pods: parsePodReport };

export class RecordReport extends Command<ReportReceipt> {
  constructor(
    readonly of: keyof typeof PARSERS,
    readonly input: DeploymentReportInput,
    readonly origin: Origin,
  ) {
    super();
  }
}

@CommandHandler(RecordReport)
export class RecordReportHandler implements ICommandHandler<RecordReport> {
  constructor(private readonly engine: Engine) {}

  async execute({ of, input, origin }: RecordReport): Promise<ReportReceipt> {
    try {
      return await recordReport(this.engine, PARSERS[of](input), origin);
    } catch (error) {
      const refused =
        error instanceof CandorError && ['BAD_USER_INPUT', 'LIMIT_EXCEEDED'].includes(error.code);
      if (refused) await recordRefusal(this.engine, input, origin);
      throw error;
    }
  }
}
