import { Command, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import type { Origin } from '#commands/append-facts';
import { decideContactLost } from '#domain/cluster/decide';
import { printable } from '#domain/text/printable';
import { redact } from '#domain/text/redact';
import { Host } from '#host/host';
import type { ConfirmationInput, ContactLostInput, ReportReceipt } from '../graphql/schema.generated.js';
import { boundedViewAt } from './report-input.js';

const MAX_DETAIL_CHARACTERS = 1000;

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
  constructor(private readonly host: Host) {}

  async execute({ input, origin }: ConfirmView): Promise<ReportReceipt> {
    const { cluster, epoch, sequence } = input;
    const viewAt = boundedViewAt(input.viewAt);
    const { cursor, appended } = await this.host.clusters.confirm(
      cluster,
      { epoch, sequence, viewAt },
      { ...origin, occurredAt: viewAt },
    );
    const standing = (await this.host.horizon(cluster)).clusters.get(cluster);
    return { cursor, appended, serverTime: Date.now(), resync: standing?.voided?.epoch === epoch };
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
  constructor(private readonly host: Host) {}

  async execute({ input, origin }: ReportContactLost): Promise<ReportReceipt> {
    const detail = printable(redact(input.detail).slice(0, MAX_DETAIL_CHARACTERS));
    const { cursor, appended } = await this.host.clusters.decideOnSilence(
      input.cluster,
      origin,
      (state, context) => decideContactLost(state, { epoch: input.epoch, detail }, context),
    );
    return { cursor, appended, serverTime: Date.now(), resync: false };
  }
}
