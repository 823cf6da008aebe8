import { Command, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import { decideOnLast, type Origin } from '#commands/append-facts';
import { addTo, type BatchReceipt } from '#commands/deployment-commands';
import { decideSnapshotEnd, requireEpoch } from '#domain/cluster/decide';
import { decideReceipt, type StoredReport } from '#domain/cluster/receipts';
import {
  decideGone,
  decidePrune,
  decideReport,
  decideSkip,
  type ReportContext,
} from '#domain/deployment/decide-report';
import { deploymentStream } from '#domain/events/streams';
import type { Instant } from '#domain/time';
import { Host } from '#host/host';
import type { ReportReceipt } from '../graphql/schema.generated.js';
import { boundedViewAt, type Report } from './report-input.js';
import { requireUnknown } from './unfoldable.js';

export class RecordReport extends Command<ReportReceipt> {
  constructor(
    readonly report: Report,
    readonly origin: Origin,
  ) {
    super();
  }
}

@CommandHandler(RecordReport)
export class RecordReportHandler implements ICommandHandler<RecordReport> {
  constructor(private readonly host: Host) {}

  async execute({ report, origin: agent }: RecordReport): Promise<ReportReceipt> {
    const { clock, clusters, deployments, receipts } = this.host;
    // What it saw is kept whatever its clock says, but a wrong time must pass no deadline.
    const origin = { ...agent, occurredAt: boundedViewAt(report.viewAt, clock.now()) ?? 0 };
    const cluster = await clusters.load(report.cluster);
    requireEpoch(cluster, report.epoch);

    const { unfoldable, ...receipt } = await deployments.decideEach(
      report.deployments.keys(),
      origin,
      (state, now) => {
        const entry = report.deployments.get(state.id);
        return entry
          ? decideReport(state, entry, this.context(report, now))
          : decideGone(state, this.context(report, now));
      },
    );
    await this.skip(report, unfoldable, origin);
    // A cluster's very first snapshot has nothing to prune.
    const mayPrune = cluster.epoch > 1 || cluster.snapshot !== null;
    if (mayPrune) addTo(receipt, await this.prune(report, origin));
    addTo(receipt, await this.endSnapshot(report, origin));
    await receipts.decide(report.cluster, origin, (last) => decideReceipt(last, storedReport(report)));
    return { ...receipt, serverTime: clock.now(), resync: false };
  }

  private async prune(report: Report, origin: Origin): Promise<BatchReceipt> {
    const end = report.snapshotEnd;
    if (!end) return { cursor: null, appended: 0 };
    const absent = (await this.host.deployments.candidates(report.cluster)).difference(end.deployments);
    const pruned = await this.host.deployments.decideEach(absent, origin, (state, now) =>
      decidePrune(state, end.coverage, this.context(report, now)),
    );
    await this.skip(report, pruned.unfoldable, origin);
    return pruned;
  }

  /** Leaves a mark in each stream, so that a release which can fold it knows that evidence is missing. */
  private async skip(report: Report, ids: string[], origin: Origin): Promise<void> {
    const { clock, log } = this.host;
    await requireUnknown(this.host, report.cluster, ids);
    for (const id of ids) {
      await decideOnLast(log, deploymentStream(id), origin, clock, (last) => decideSkip(last, report));
    }
  }

  private async endSnapshot(
    { cluster, epoch, sequence, snapshotEnd }: Report,
    origin: Origin,
  ): Promise<BatchReceipt> {
    if (!snapshotEnd) return { cursor: null, appended: 0 };
    return this.host.clusters.decide(cluster, origin, (state) =>
      decideSnapshotEnd(state, { epoch, sequence, coverage: snapshotEnd.coverage }),
    );
  }

  private context({ epoch, sequence, snapshot }: Report, now: Instant): ReportContext {
    return { epoch, sequence, snapshot, now, deadlines: this.host.settings.deadlines };
  }
}

function storedReport({ epoch, sequence, snapshot, deployments, snapshotEnd }: Report): StoredReport {
  const whole = [...deployments.values()].filter((entry) => entry && 'resources' in entry);
  return {
    epoch,
    sequence,
    listed: snapshot ? whole.length : 0,
    snapshotSize: snapshotEnd?.deployments.size,
  };
}

export class RecordRefusal extends Command<void> {
  constructor(
    readonly report: Pick<Report, 'cluster' | 'epoch' | 'sequence'>,
    readonly origin: Origin,
  ) {
    super();
  }
}

/** A report that is refused has used up its sequence, and must not later look like one that the log lost. */
@CommandHandler(RecordRefusal)
export class RecordRefusalHandler implements ICommandHandler<RecordRefusal> {
  constructor(private readonly host: Host) {}

  async execute({ report: { cluster, epoch, sequence }, origin }: RecordRefusal): Promise<void> {
    if (epoch === 0 || (await this.host.clusters.load(cluster)).epoch !== epoch) return;
    await this.host.receipts.decide(cluster, origin, (last) =>
      decideReceipt(last, { epoch, sequence, listed: 0 }),
    );
  }
}
