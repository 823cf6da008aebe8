import { describe, expect, it } from '@jest/globals';
import { decideReceipt, holdsReports, receiptThrough } from './receipts.js';

/** The last receipt, after reports given as a sequence or in full. */
function stored(...reports) {
  return reports.reduce((last, report) => {
    const full = { epoch: 1, listed: 0, ...(typeof report === 'number' ? { sequence: report } : report) };
    return decideReceipt(last, full)[0]?.data ?? last;
  }, null);
}

describe('receipts', () => {
  it.each([
    [[1, 2, 3], 3, true],
    [[2, 1, 4, 3], 4, true],
    [[], 0, true],
    [[1, 2], 3, false],
    [[1, 3], 3, false],
    [[2, 3], 3, false],
    [[1, 2, { epoch: 2, sequence: 1 }], 1, false],
  ])('of %j prove every report through %d: %s', (reports, sequence, proven) => {
    expect(holdsReports(stored(...reports), 1, sequence)).toBe(proven);
  });

  it('are not written for a repeat, or for a fenced epoch', () => {
    const last = stored({ epoch: 2, sequence: 1 }, { epoch: 2, sequence: 3 });
    for (const report of [
      { epoch: 2, sequence: 1 },
      { epoch: 2, sequence: 3 },
      { epoch: 1, sequence: 9 },
    ]) {
      expect(decideReceipt(last, { ...report, listed: 0 })).toEqual([]);
    }
  });

  it('take a whole snapshot from an agent that counts on across epochs, but not one that lacks a part', () => {
    const [first, second] = [57, 58].map((sequence) => ({ sequence, listed: 2 }));
    const end = { sequence: 59, snapshotSize: 4 };
    expect(holdsReports(stored(first, second, end, 60), 1, 60)).toBe(true);
    expect(holdsReports(stored(second, second, end), 1, 59)).toBe(false);
  });

  it('go on from a gap that the checksums have shown to be harmless', () => {
    expect(receiptThrough(stored(1, 3, 5), 1, 4)[0].data).toMatchObject({ through: 5, later: [] });
  });
});
