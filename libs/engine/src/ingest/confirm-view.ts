import { decideContactLost, decideDecline } from '#domain/cluster/decide';
import type { SnapshotCause } from '#domain/cluster/facts';
import { needsSnapshot } from '#domain/cluster/projected-cluster';
import { holdsReports, receiptThrough } from '#domain/cluster/receipts';
import { MAX_DETAIL_CHARS } from '#domain/evidence/limits';
import type { SourceAges } from '#domain/freshness/freshness';
import { printable } from '#domain/text/printable';
import { redact } from '#domain/text/redact';
import type { Instant } from '#domain/time';
import type { Engine } from '../engine.js';
import type { Origin } from '../write/append-facts.js';
import { compareView } from './compare-view.js';
import { type AgentReceipt, boundedViewAt } from './report.js';

export interface Confirmation {
  cluster: string;
  epoch: number;
  sequence: number;
  viewAt: Instant;
  checksum?: string | null;
}

/** It counts only if the log is shown to hold all that the agent has reported. */
export async function confirmView(
  engine: Engine,
  input: Confirmation,
  origin: Origin,
): Promise<AgentReceipt> {
  const { clock, clusters } = engine;
  const { cluster, epoch, sequence } = input;
  const { cause, ages } = await check(engine, input, origin);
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
  const projected = ages.clusters.get(cluster);
  const resync = projected !== undefined && needsSnapshot(projected, epoch);
  return { cursor, appended, serverTime: clock.now(), resync };
}

async function check(
  engine: Engine,
  { cluster, epoch, sequence, checksum }: Confirmation,
  origin: Origin,
): Promise<{ cause: SnapshotCause | null; ages: SourceAges }> {
  const last = await engine.receipts.last(cluster);
  const stored = holdsReports(last?.data ?? null, epoch, sequence);
  const missing = stored ? null : 'REPORTS_MISSING';
  // A confirmation that was held up on its way speaks of an earlier view than the log's.
  const overtaken =
    last !== null && (last.data.epoch > epoch || holdsReports(last.data, epoch, sequence + 1));
  if (checksum == null || overtaken) return { cause: missing, ages: await engine.readAges(cluster) };

  const position = (stored ? last?.position : await engine.log.head()) ?? '';
  const { comparison, ages } = await compareView(engine, { cluster, checksum, position });
  if (comparison !== 'SAME') return { cause: comparison === 'DIFFERENT' ? 'VIEW_DIVERGED' : missing, ages };
  if (!stored && ages.clusters.get(cluster)?.epoch === epoch) {
    await engine.receipts.decide(cluster, origin, (latest) => receiptThrough(latest, epoch, sequence));
  }
  return { cause: null, ages };
}

export async function reportContactLost(
  { clock, clusters }: Engine,
  { cluster, epoch, detail }: { cluster: string; epoch: number; detail: string },
  origin: Origin,
): Promise<AgentReceipt> {
  const lost = { epoch, detail: printable(redact(detail).slice(0, MAX_DETAIL_CHARS)) };
  const { cursor, appended } = await clusters.decide(cluster, origin, (state, context) =>
    decideContactLost(state, lost, context),
  );
  return { cursor, appended, serverTime: clock.now(), resync: false };
}
