import type { ReportsStored } from './facts.js';

type Stored = ReportsStored['data'];

/** Reports overlap only by a few, so this many behind a gap mean that it will never be filled. */
const MAX_LATER_REPORTS = 1000;

export interface StoredReport {
  epoch: number;
  sequence: number;
  /** How many deployments of a snapshot it holds. */
  listed: number;
  /** For the report that ends a snapshot: how many deployments that has. */
  snapshotSize?: number;
}

const nothingStored = (epoch: number): Stored => ({ epoch, through: 0, later: [], listed: 0 });

/** A receipt follows its report's events, and a log loses only its last events, so a receipt proves its report. */
export function decideReceipt(last: Stored | null, report: StoredReport): ReportsStored[] {
  const { epoch, sequence, snapshotSize = Infinity } = report;
  if (last && last.epoch > epoch) return [];
  const known = last?.epoch === epoch ? last : nothingStored(epoch);
  if (sequence <= known.through || known.later.includes(sequence)) return [];
  const listed = known.listed + report.listed;
  // A whole snapshot needs no report before it, wherever the agent began to count.
  const through = listed >= snapshotSize ? sequence : known.through;
  return [receipt({ epoch, through, later: [...known.later, sequence], listed })];
}

/** For when the checksums have shown that the log lacks nothing. */
export function receiptThrough(last: Stored | null, epoch: number, sequence: number): ReportsStored[] {
  if ((last && last.epoch > epoch) || holdsReports(last, epoch, sequence)) return [];
  return [receipt({ ...(last?.epoch === epoch ? last : nothingStored(epoch)), through: sequence })];
}

export function holdsReports(last: Stored | null, epoch: number, sequence: number): boolean {
  return (last?.epoch === epoch ? last.through : 0) >= sequence;
}

function receipt({ through, later, ...rest }: Stored): ReportsStored {
  const ahead = later.filter((sequence) => sequence > through).sort((a, b) => a - b);
  const joined = ahead.filter((sequence, index) => sequence === through + index + 1).length;
  const data = { ...rest, through: through + joined, later: ahead.slice(joined, joined + MAX_LATER_REPORTS) };
  return { type: 'ReportsStored', data };
}
