import { Command, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import type { Origin } from '#commands/append-facts';
import { decideContactLost, decideDecline } from '#domain/cluster/decide';
import type { SnapshotCause } from '#domain/cluster/facts';
import { holdsReports, receiptThrough } from '#domain/cluster/receipts';
import { needsSnapshot } from '#domain/cluster/standing';
import type { Horizon } from '#domain/status/freshness';
import { printable } from '#domain/text/printable';
import { redact } from '#domain/text/redact';
import { Host } from '#host/host';
import type { ConfirmationInput, ContactLostInput, ReportReceipt } from '../graphql/schema.generated.js';
import { compareView } from './compare-view.js';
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

  /** It counts only if the log is shown to hold all that the agent has reported. */
  async execute({ input, origin }: ConfirmView): Promise<ReportReceipt> {
    const { clock, clusters } = this.host;
    const { cluster, epoch, sequence } = input;
    const { cause, horizon } = await this.check(input, origin);
    const viewAt = boundedViewAt(input.viewAt, clock.now());
    if (cause || viewAt === null) {
      await clusters.decide(cluster, origin, (state) => decideDecline(state, epoch, cause));
      return { cursor: null, appended: 0, serverTime: clock.now(), resync: cause !== null };
    }
    const { cursor, appended } = await clusters.confirm(
      cluster,
      { epoch, sequence, viewAt },
      { ...origin, occurredAt: viewAt },
    );
    const standing = horizon.clusters.get(cluster);
    const resync = standing !== undefined && needsSnapshot(standing, epoch);
    return { cursor, appended, serverTime: clock.now(), resync };
  }

  private async check(
    { cluster, epoch, sequence, checksum }: ConfirmationInput,
    origin: Origin,
  ): Promise<{ cause: SnapshotCause | null; horizon: Horizon }> {
    const { host } = this;
    const last = await host.receipts.last(cluster);
    const stored = holdsReports(last?.data ?? null, epoch, sequence);
    const missing = stored ? null : 'REPORTS_MISSING';
    // A confirmation that was held up on its way speaks of an earlier view than the log's.
    const overtaken =
      last !== null && (last.data.epoch > epoch || holdsReports(last.data, epoch, sequence + 1));
    if (checksum == null || overtaken) return { cause: missing, horizon: await host.horizon(cluster) };

    const position = (stored ? last?.position : await host.log.head()) ?? '';
    const { comparison, horizon } = await compareView(host, { cluster, checksum, position });
    if (comparison !== 'SAME')
      return { cause: comparison === 'DIFFERENT' ? 'VIEW_DIVERGED' : missing, horizon };
    if (!stored && horizon.clusters.get(cluster)?.epoch === epoch) {
      await host.receipts.decide(cluster, origin, (latest) => receiptThrough(latest, epoch, sequence));
    }
    return { cause: null, horizon };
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
    const { cursor, appended } = await this.host.clusters.decide(input.cluster, origin, (state, context) =>
      decideContactLost(state, { epoch: input.epoch, detail }, context),
    );
    return { cursor, appended, serverTime: this.host.clock.now(), resync: false };
  }
}
