import { splitDeploymentId } from '../identifiers.js';
import { releasesOf, type ReleaseFacts } from '../revisions/release.js';
import { DAY_MS, type Instant } from '../time.js';
import { timeWithin, type Serving, type Stretch } from './serving.js';

export type ReportGrouping = 'STACK' | 'DEPLOYMENT' | 'DAY';

interface OfDeployment {
  deploymentId: string;
  stack: string;
}

export interface ReportedRevision extends OfDeployment, ReleaseFacts {
  failed: boolean;
  /** When it was proven. */
  provenAt: Instant | null;
}

/** What happened in a period, each part cut to it. */
export interface Records {
  spans: (OfDeployment & Stretch & { serving: Exclude<Serving, 'IDLE'> })[];
  /** For trimmed time, in place of spans. They may be summed, as far as they fall in one row of the report. */
  days: (OfDeployment & { at: Instant; upMs: number; downMs: number; unknownMs: number })[];
  /** A null cluster stands for all. */
  gaps: (Stretch & { cluster: string | null })[];
  /** Oldest first. */
  revisions: ReportedRevision[];
  /** Members of incidents that recovered. */
  recoveries: (OfDeployment & Stretch)[];
}

/** docs/reports.md defines each. */
export interface Figures {
  name: string;
  availability: number | null;
  upMs: number;
  downMs: number;
  unknownMs: number;
  releases: number;
  failedReleases: number;
  changeFailureRate: number | null;
  timeToRunningMs: number | null;
  recoveries: number;
  timeToRestoreMs: number | null;
}

class Sums {
  readonly ms = { UP: 0, DOWN: 0, UNKNOWN: 0 };
  releases = 0;
  failedReleases = 0;
  readonly toRunning: number[] = [];
  readonly toRestore: number[] = [];

  addRelease(revisions: ReportedRevision[]): void {
    this.releases += 1;
    if (revisions.some(({ failed }) => failed)) this.failedReleases += 1;
    else if (revisions.every(({ provenAt }) => provenAt !== null))
      this.toRunning.push(
        revisions.reduce((last, { provenAt }) => Math.max(last, provenAt ?? 0), 0) - (revisions[0]?.at ?? 0),
      );
  }

  figures(name: string): Figures {
    const {
      ms: { UP: upMs, DOWN: downMs, UNKNOWN: unknownMs },
      releases,
      failedReleases,
    } = this;
    return {
      name,
      availability: share(upMs, upMs + downMs),
      upMs,
      downMs,
      unknownMs,
      releases,
      failedReleases,
      changeFailureRate: share(failedReleases, releases),
      timeToRunningMs: median(this.toRunning),
      recoveries: this.toRestore.length,
      timeToRestoreMs: median(this.toRestore),
    };
  }
}

const share = (part: number, whole: number): number | null => (whole === 0 ? null : part / whole);

function median(values: number[]): number | null {
  const sorted = Float64Array.from(values).sort();
  const [lower, upper] = [sorted[Math.ceil(sorted.length / 2) - 1], sorted[Math.floor(sorted.length / 2)]];
  return lower === undefined || upper === undefined ? null : (lower + upper) / 2;
}

const dayOf = (at: Instant): number => Math.floor(at / DAY_MS);

function* byDay({ from, to }: Stretch): Generator<Stretch> {
  for (let day = dayOf(from); day * DAY_MS < to; day += 1)
    yield { from: Math.max(from, day * DAY_MS), to: Math.min(to, (day + 1) * DAY_MS) };
}

/** Takes its records a part at a time, so that they need not all be in memory. Days are in UTC. */
export class ServiceReport {
  private readonly total = new Sums();
  private readonly rows: Map<string | number, Sums>;
  private readonly unknownByCluster = new Map<string, ReturnType<typeof timeWithin>>();

  constructor(
    period: Stretch,
    private readonly by: ReportGrouping,
    private readonly gaps: Records['gaps'],
  ) {
    this.rows = new Map(by === 'DAY' ? [...byDay(period)].map(({ from }) => [dayOf(from), new Sums()]) : []);
  }

  /** All of a stack's revisions must come in one part. */
  add({ spans = [], days = [], revisions = [], recoveries = [] }: Partial<Records>): this {
    const { total, by } = this;
    for (const span of spans) {
      const unknownMs = this.unknownIn(splitDeploymentId(span.deploymentId).cluster);
      for (const { from, to } of by === 'DAY' ? byDay(span) : [span]) {
        const unknown = unknownMs(from, to);
        for (const { ms } of [total, this.rowOf(span, from)]) {
          ms.UNKNOWN += unknown;
          ms[span.serving] += to - from - unknown;
        }
      }
    }
    for (const day of days) {
      for (const { ms } of [total, this.rowOf(day, day.at)]) {
        ms.UP += day.upMs;
        ms.DOWN += day.downMs;
        ms.UNKNOWN += day.unknownMs;
      }
    }
    for (const ofStack of Map.groupBy(revisions, ({ stack }) => stack).values()) {
      for (const release of releasesOf(ofStack)) {
        total.addRelease(release);
        for (const part of by === 'DEPLOYMENT' ? release.map((each) => [each]) : [release])
          if (part[0]) this.rowOf(part[0], part[0].at).addRelease(part);
      }
    }
    for (const recovery of recoveries)
      for (const { toRestore } of [total, this.rowOf(recovery, recovery.to)])
        toRestore.push(recovery.to - recovery.from);
    return this;
  }

  /** Days come in order, and other rows with the longest downtime first. */
  figures(): ReportFigures {
    const rows = [...this.rows];
    if (this.by !== 'DAY')
      rows.sort(
        ([one, a], [other, b]) =>
          b.ms.DOWN - a.ms.DOWN || b.failedReleases - a.failedReleases || (one < other ? -1 : 1),
      );
    const nameOf = (key: string | number): string =>
      typeof key === 'string' ? key : new Date(key * DAY_MS).toISOString().slice(0, 10);
    return {
      total: this.total.figures('total'),
      count: rows.length,
      rows: (start, end) => rows.slice(start, end).map(([key, sums]) => sums.figures(nameOf(key))),
    };
  }

  private rowOf({ deploymentId, stack }: OfDeployment, at: Instant): Sums {
    const key = this.by === 'DAY' ? dayOf(at) : this.by === 'STACK' ? stack : deploymentId;
    let row = this.rows.get(key);
    if (!row) this.rows.set(key, (row = new Sums()));
    return row;
  }

  private unknownIn(cluster: string): ReturnType<typeof timeWithin> {
    const known =
      this.unknownByCluster.get(cluster) ??
      timeWithin(this.gaps.filter((gap) => (gap.cluster ?? cluster) === cluster));
    this.unknownByCluster.set(cluster, known);
    return known;
  }
}

export interface ReportFigures {
  total: Figures;
  count: number;
  rows(start?: number, end?: number): Figures[];
}
