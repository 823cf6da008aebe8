import { expect, it } from '@jest/globals';
import { HOUR_MS } from '../time.js';
import { ServiceReport } from './service-report.js';

function serviceReport(records, period, by) {
  const { total, rows } = new ServiceReport(period, by, records.gaps).add(records).figures();
  return { total, rows: rows() };
}

const at = (hours) => Date.UTC(2026, 2, 1) + hours * HOUR_MS;
const of = (name) => ({ deploymentId: `prod/shop/${name}`, stack: name === 'mail' ? 'mail' : 'shop' });
const span = (name, serving, from, to) => ({ ...of(name), serving, from: at(from), to: at(to) });
const revision = (name, hours, seconds, outcome, marks = []) => {
  const opened = at(hours) + seconds * 1000;
  return {
    ...of(name),
    at: opened,
    marks,
    failed: outcome === 'failed',
    provenAt: typeof outcome === 'number' ? opened + outcome * 1000 : null,
  };
};

// Two days. `web` is down from hour 23 to 26, and the cluster is silent from 25 to 30, in two gaps that overlap.
const RECORDS = {
  spans: [
    span('web', 'UP', 0, 23),
    span('web', 'DOWN', 23, 26),
    span('web', 'UP', 26, 48),
    span('cart', 'UP', 0, 40),
    span('cart', 'UNKNOWN', 40, 41),
    span('mail', 'UP', 36, 48),
  ],
  days: [],
  gaps: [
    { cluster: 'prod', from: at(25), to: at(28) },
    { cluster: null, from: at(27), to: at(30) },
    { cluster: 'edge', from: at(0), to: at(48) },
  ],
  revisions: [
    // One release of four workloads, of which the last is proven 50 s after the first opened.
    revision('web', 1, 0, 30),
    revision('cart', 1, 1, 20),
    revision('worker', 1, 2, 48),
    revision('cron', 1, 3, 5),
    // A failure, and its fix within the minute.
    revision('web', 23, 0, 'failed'),
    revision('web', 23, 40, 10),
    // One source, an hour apart, with the second still under way.
    revision('web', 30, 0, 10, ['source a']),
    revision('cart', 31, 0, 'open', ['source a']),
    revision('mail', 36, 0, 90),
  ],
  recoveries: [
    { ...of('web'), from: at(23), to: at(26) },
    { ...of('cart'), from: at(40), to: at(41) },
  ],
};
const report = (by) => serviceReport(RECORDS, { from: at(0), to: at(48) }, by);
const hours = ({ name, upMs, downMs, unknownMs }) => [
  name,
  upMs / HOUR_MS,
  downMs / HOUR_MS,
  unknownMs / HOUR_MS,
];

it('sums up a history that was worked out by hand', () => {
  expect(report('STACK').total).toEqual({
    name: 'total',
    upMs: 88 * HOUR_MS,
    downMs: 2 * HOUR_MS,
    unknownMs: 11 * HOUR_MS,
    availability: 88 / 90,
    releases: 5,
    failedReleases: 1,
    changeFailureRate: 0.2,
    timeToRunningMs: 50_000,
    recoveries: 2,
    timeToRestoreMs: 2 * HOUR_MS,
  });
});

it.each([
  [
    'STACK',
    [
      ['shop', 76, 2, 11],
      ['mail', 12, 0, 0],
    ],
    [4, 1],
  ],
  [
    'DAY',
    [
      ['2026-03-01', 47, 1, 0],
      ['2026-03-02', 41, 1, 11],
    ],
    [3, 2],
  ],
  [
    'DEPLOYMENT',
    [
      ['prod/shop/web', 41, 2, 5],
      ['prod/shop/cart', 35, 0, 6],
      ['prod/shop/cron', 0, 0, 0],
      ['prod/shop/mail', 12, 0, 0],
      ['prod/shop/worker', 0, 0, 0],
    ],
    [4, 2, 1, 1, 1],
  ],
])('splits it by %s', (by, times, releases) => {
  const { rows } = report(by);
  expect([rows.map(hours), rows.map((row) => row.releases)]).toEqual([times, releases]);
});

it('has no availability where nothing is known', () => {
  const records = { ...RECORDS, gaps: [{ cluster: null, from: at(0), to: at(48) }] };
  expect(serviceReport(records, { from: at(0), to: at(48) }, 'STACK').total).toMatchObject({
    availability: null,
    upMs: 0,
  });
});
