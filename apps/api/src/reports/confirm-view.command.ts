import { Command, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import { Engine } from '#engine/engine';
import { confirmView, reportContactLost } from '#engine/ingest/confirm-view';
import type { Origin } from '#engine/write/append-facts';
import type { ConfirmationInput, ContactLostInput, ReportReceipt } from '../graphql/schema.generated.js';

export class ConfirmView extends Command<ReportReceipt> {
  constructor(
    readonly input: ConfirmationInput,
    readonly origin: Origin,
  ) {
    super();
  }
}

@CommandHandler(ConfirmView)
export class ConfirmViewHandler implements ICommandHandler<ConfirmView> {
  constructor(private readonly engine: Engine) {}

  execute({ input, origin }: ConfirmView): Promise<ReportReceipt> {
    return confirmView(this.engine, input, origin);
  }
}

export class ReportContactLost extends Command<ReportReceipt> {
  constructor(
    readonly input: ContactLostInput,
    readonly origin: Origin,
  ) {
    super();
  }
}

@CommandHandler(ReportContactLost)
export class ReportContactLostHandler implements ICommandHandler<ReportContactLost> {
  constructor(private readonly engine: Engine) {}

  execute({ input, origin }: ReportContactLost): Promise<ReportReceipt> {
    return reportContactLost(this.engine, input, origin);
  }
}
