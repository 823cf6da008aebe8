import { DAY_MS, type Instant } from '../time.js';
import { ServiceReport, type Records } from './service-report.js';
import type { Stretch } from './serving.js';

/** Longer than a report's longest period, so that one can be made of the year that has just ended. */
export const FIGURES_KEPT_MS = 400 * DAY_MS;
/** For one deployment. It bounds the baseline of one that is released, or flaps, all day. */
const MAX_ENTRIES = 5000;

type Day = [start: Instant, upMs: number, downMs: number, unknownMs: number];

/** What reports need of one deployment's trimmed time. These are arrays because years of them are kept. */
export interface PastFigures {
  days: Day[];
  releases: [
    number: number,
    at: Instant,
    endedAt: Instant | null,
    release: string | null,
    rollback: boolean,
    marks: string,
  ][];
  recoveries: [from: Instant, to: Instant][];
}

export const NO_FIGURES: PastFigures = { days: [], releases: [], recoveries: [] };

export const startOfDay = (at: Instant): Instant => Math.floor(at / DAY_MS) * DAY_MS;

/** `records` are of `period`, which follows the time that `earlier` is of. */
export function addFigures(
  earlier: PastFigures,
  period: Stretch,
  { spans, gaps, releases, recoveries }: Pick<Records, 'spans' | 'gaps'> & Omit<PastFigures, 'days'>,
): PastFigures {
  const days = new Map(earlier.days.map((day) => [day[0], day]));
  const rows = new ServiceReport(period, 'DAY', gaps).add({ spans }).figures().rows();
  for (const { name, upMs, downMs, unknownMs } of rows) {
    const start = Date.parse(name);
    const [, up = 0, down = 0, unknown = 0] = days.get(start) ?? [];
    if (upMs + downMs + unknownMs > 0)
      days.set(start, [start, up + upMs, down + downMs, unknown + unknownMs]);
  }
  const oldest = startOfDay(period.to - FIGURES_KEPT_MS);
  return {
    days: [...days.values()].filter(([start]) => start >= oldest),
    releases: [...earlier.releases, ...releases].filter(([, at]) => at >= oldest).slice(-MAX_ENTRIES),
    recoveries: [...earlier.recoveries, ...recoveries].filter(([, to]) => to >= oldest).slice(-MAX_ENTRIES),
  };
}

/** Figures are of whole days, so a period that begins or ends before `keptFrom` grows to them. */
export function wholeDays({ from, to }: Stretch, keptFrom: Instant): Stretch {
  return {
    from: from < keptFrom ? startOfDay(from) : from,
    to: to < keptFrom ? Math.min(startOfDay(to - 1) + DAY_MS, keptFrom) : to,
  };
}
