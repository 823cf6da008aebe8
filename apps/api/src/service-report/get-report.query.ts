import { Query, QueryHandler, type IQueryHandler } from '@nestjs/cqrs';
import { LRUCache } from 'lru-cache';
import { Database } from '#database/database';
import type { Scopes } from '#domain/access/principal';
import { badInput } from '#domain/errors';
import { pastRetention } from '#domain/events/trims';
import { FIGURES_KEPT_MS, wholeDays } from '#domain/service-report/past-figures';
import type { Figures, ReportFigures } from '#domain/service-report/service-report';
import type { Stretch } from '#domain/service-report/serving';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '#domain/time';
import { readWrittenTrim } from '#engine/baselines/baseline';
import { Engine } from '#engine/engine';
import { readReport } from '#read-models/on-call/report-records';
import { connection, decodeCursor, pageSize, type Connection } from '../graphql/paging.js';
import type { QueryReportArgs } from '../graphql/schema.generated.js';
import { requireRebuilt } from '../statuses/require-rebuilt.js';

const DEFAULT_DAYS = 7;
const MAX_DAYS = 366;
const MAX_ROWS_KEPT = 100_000;

export type PagedReport = Stretch & Connection<Figures> & { total: Figures };

export class GetReport extends Query<PagedReport> {
  constructor(
    readonly args: QueryReportArgs,
    readonly scopes: Scopes,
  ) {
    super();
  }
}

@QueryHandler(GetReport)
export class GetReportHandler implements IQueryHandler<GetReport> {
  /** For a report's later pages, which then neither work it out again nor see its rows move. */
  private readonly recent = new LRUCache<string, ReportFigures>({
    max: 4,
    maxSize: MAX_ROWS_KEPT,
    sizeCalculation: ({ count }) => Math.min(count, MAX_ROWS_KEPT),
    ttl: MINUTE_MS,
    ttlAutopurge: true,
  });

  constructor(
    private readonly database: Database,
    private readonly engine: Engine,
  ) {}

  async execute({ args, scopes }: GetReport): Promise<PagedReport> {
    const size = pageSize(args.first);
    const [skipped] = args.after ? decodeCursor(args.after, ['number']) : [0];
    await requireRebuilt(this.engine);
    const ages = await this.engine.readAges();
    const to = Math.min(args.to ?? Infinity, ages.now);
    const asked = { from: args.from ?? to - DEFAULT_DAYS * DAY_MS, to };
    if (asked.from >= to)
      throw badInput('from', 'must be before the end of the period, and not in the future');
    // A client's own "366 days ago" is a little earlier by the time that it arrives. Later pages are of whole days.
    if (to - asked.from > MAX_DAYS * DAY_MS + (args.after ? 2 * DAY_MS : HOUR_MS))
      throw badInput('from', `a report covers at most ${MAX_DAYS} days`);

    const keptFrom = (await readWrittenTrim(this.engine.log))?.before;
    if (keptFrom !== undefined && asked.from < keptFrom - FIGURES_KEPT_MS)
      throw pastRetention('from', keptFrom - FIGURES_KEPT_MS);
    const period = wholeDays(asked, keptFrom ?? -Infinity);

    const [filter, by] = [args.filter ?? {}, args.by ?? 'STACK'];
    const key = JSON.stringify([period, filter, by, scopes]);
    const kept = args.after ? this.recent.get(key) : undefined;
    const figures = kept ?? (await readReport(this.database, { filter, scopes, ages }, period, by)).figures();
    const { total, count } = figures;
    if (count > skipped + size) this.recent.set(key, figures);
    const onPage = figures.rows(skipped, skipped + size + 1);
    return {
      ...period,
      total,
      ...connection(
        onPage,
        size,
        () => [skipped + size],
        () => Promise.resolve(count),
      ),
    };
  }
}
