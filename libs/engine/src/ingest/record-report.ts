import { decideSnapshotEnd, requireEpoch } from '#domain/cluster/decide';
import { decideReceipt, type StoredReport } from '#domain/cluster/receipts';
import {
  decideGone,
  decidePrune,
  decideReport,
  decideSkip,
  type ReportContext,
} from '#domain/deployment/decide/report';
import { deploymentStream } from '#domain/events/streams';
import type { Instant } from '#domain/time';
import type { Engine } from '../engine.js';
import { decideOnLast, type Origin } from '../write/append-facts.js';
import { addTo, type BatchReceipt } from '../write/deployment-commands.js';
import { type AgentReceipt, boundedViewAt, type Report } from './report.js';
import { requireUnknown } from './unfoldable.js';

/** Stores what a report changes, and then its receipt. */
export async function recordReport(engine: Engine, report: Report, agent: Origin): Promise<AgentReceipt> {
  const { clock, clusters, deployments, receipts } = engine;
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
        ? decideReport(state, entry, contextOf(engine, report, now))
        : decideGone(state, contextOf(engine, report, now));
    },
    // Most of a snapshot lies still afterwards, and would only push out the busy deployments.
    { keep: !report.snapshot },
  );
  await skip(engine, report, unfoldable, origin);
  // A cluster's very first snapshot has nothing to prune.
  const mayPrune = cluster.epoch > 1 || cluster.snapshot !== null;
  if (mayPrune) addTo(receipt, await prune(engine, report, origin));
  addTo(receipt, await endSnapshot(engine, report, origin));
  await receipts.decide(report.cluster, origin, (last) => decideReceipt(last, storedReport(report)));
  return { ...receipt, serverTime: clock.now(), resync: false };
}

async function prune(engine: Engine, report: Report, origin: Origin): Promise<BatchReceipt> {
  const end = report.snapshotEnd;
  if (!end) return { cursor: null, appended: 0 };
  const absent = (await engine.deployments.candidates(report.cluster)).difference(end.deployments);
  const pruned = await engine.deployments.decideEach(absent, origin, (state, now) =>
    decidePrune(state, end.coverage, contextOf(engine, report, now)),
  );
  await skip(engine, report, pruned.unfoldable, origin);
  return pruned;
}

/** Leaves a mark in each stream, so that a release which can fold it knows that evidence is missing. */
async function skip(engine: Engine, report: Report, ids: string[], origin: Origin): Promise<void> {
  const { clock, log } = engine;
  await requireUnknown(engine, report.cluster, ids);
  for (const id of ids) {
    await decideOnLast(log, deploymentStream(id), origin, clock, (last) => decideSkip(last, report));
  }
}

async function endSnapshot(
  engine: Engine,
  { cluster, epoch, sequence, snapshotEnd }: Report,
  origin: Origin,
): Promise<BatchReceipt> {
  if (!snapshotEnd) return { cursor: null, appended: 0 };
  return engine.clusters.decide(cluster, origin, (state) =>
    decideSnapshotEnd(state, { epoch, sequence, coverage: snapshotEnd.coverage }),
  );
}

function contextOf(engine: Engine, { epoch, sequence, snapshot }: Report, now: Instant): ReportContext {
  return { epoch, sequence, snapshot, now, deadlines: engine.settings.deadlines };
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

/** A report that is refused has used up its sequence, and must not later look like one that the log lost. */
export async function recordRefusal(
  { clusters, receipts }: Engine,
  { cluster, epoch, sequence }: Pick<Report, 'cluster' | 'epoch' | 'sequence'>,
  origin: Origin,
): Promise<void> {
  if (epoch === 0 || (await clusters.load(cluster)).epoch !== epoch) return;
  await receipts.decide(cluster, origin, (last) => decideReceipt(last, { epoch, sequence, listed: 0 }));
}
