import { Command, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import type { Origin } from '#commands/append-facts';
import { addTo, type BatchReceipt } from '#commands/deployment-commands';
import { decideSnapshotEnd, requireEpoch } from '#domain/cluster/decide';
import { decideGone, decidePrune, decideReport, type ReportContext } from '#domain/deployment/decide-report';
import type { Instant } from '#domain/time';
import { Host } from '#host/host';
import type { ReportReceipt } from '../graphql/schema.generated.js';
import type { Report } from './report-input.js';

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
    const origin = { ...agent, occurredAt: report.viewAt };
    const cluster = await this.host.clusters.load(report.cluster);
    requireEpoch(cluster, report.epoch);

    const receipt = await this.host.deployments.decideEach(
      report.deployments.keys(),
      origin,
      (state, now) => {
        const entry = report.deployments.get(state.id);
        return entry
          ? decideReport(state, entry, this.context(report, now))
          : decideGone(state, this.context(report, now));
      },
    );
    // A cluster's very first snapshot has nothing to prune.
    const mayPrune = cluster.epoch > 1 || cluster.snapshot !== null;
    if (mayPrune) addTo(receipt, await this.prune(report, origin));
    addTo(receipt, await this.endSnapshot(report, origin));
    return { ...receipt, serverTime: Date.now(), resync: false };
  }

  private async prune(report: Report, origin: Origin): Promise<BatchReceipt> {
    const end = report.snapshotEnd;
    if (!end) return { cursor: null, appended: 0 };
    const absent = (await this.host.deployments.candidates(report.cluster)).difference(end.deployments);
    return this.host.deployments.decideEach(absent, origin, (state, now) =>
      decidePrune(state, end.coverage, this.context(report, now)),
    );
  }

  private async endSnapshot(
    { cluster, epoch, sequence, snapshotEnd }: Report,
    origin: Origin,
  ): Promise<BatchReceipt> {
    if (!snapshotEnd) return { cursor: null, appended: 0 };
    return this.host.clusters.decide(cluster, origin, (state) => ({
      facts: decideSnapshotEnd(state, { epoch, sequence, coverage: snapshotEnd.coverage }),
      result: null,
    }));
  }

  private context({ epoch, sequence, snapshot }: Report, now: Instant): ReportContext {
    return { epoch, sequence, snapshot, now, deadlines: this.host.settings.deadlines };
  }
}
