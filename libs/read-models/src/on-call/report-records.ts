import type { Database, Sql } from '#database/database';
import { Parameters } from '#database/parameters';
import { CandorError } from '#domain/errors';
import type { SourceAges } from '#domain/freshness/freshness';
import { openGaps } from '#domain/freshness/past';
import type { PastFigures } from '#domain/service-report/past-figures';
import {
  ServiceReport,
  type Records,
  type ReportedRevision,
  type ReportGrouping,
} from '#domain/service-report/service-report';
import type { Stretch } from '#domain/service-report/serving';
import type { Selection } from '../statuses/status-filter.js';
import { ofSubject, type SubjectFilter } from './subject.js';

const PAGE_RECORDS = 2000;
/** It bounds each list that a report reads, and so its time and the rows that it holds. */
export const MAX_REPORT_RECORDS = 500_000;

/** One list of `PastFigures` as rows, for the chosen deployments whose trimmed time reaches into the period. */
function past(list: keyof PastFigures, columns: Record<string, string>): string {
  const fields = Object.entries(columns).map(
    ([name, type], index) => `(entry ->> ${index})::${type} AS ${name}`,
  );
  return `SELECT deployment_id, ${fields.join(', ')}
    FROM read_models.baselines JOIN chosen ON id = deployment_id, jsonb_array_elements(figures -> '${list}') entry WHERE before > $1`;
}

const REVISIONS = `SELECT deployment_id, number, changed_at, ended_at, release, rollback, marks FROM read_models.revisions
  UNION ALL ${past('releases', { number: 'integer', changed_at: 'bigint', ended_at: 'bigint', release: 'text', rollback: 'boolean', marks: 'text' })}`;
const RECOVERIES = `SELECT deployment_id, started_at, ended_at FROM read_models.incident_members WHERE outcome = 'RECOVERED'
  UNION ALL ${past('recoveries', { started_at: 'bigint', ended_at: 'bigint' })}`;

/** Page by page, so that neither memory nor one turn of the event loop grows with the fleet. Needs a transaction. */
async function readPages<Row>(
  sql: Sql,
  select: string,
  values: unknown[],
  take: (rows: Row[]) => unknown,
): Promise<void> {
  await sql.query('SET LOCAL cursor_tuple_fraction = 1');
  await sql.query(`DECLARE records NO SCROLL CURSOR FOR ${select}`, values);
  for (let [count, more] = [0, true]; more;) {
    const rows = await sql.query<Row>(`FETCH ${PAGE_RECORDS} FROM records`);
    if ((count += rows.length) > MAX_REPORT_RECORDS)
      throw new CandorError(
        'LIMIT_EXCEEDED',
        `A report can rest on at most ${MAX_REPORT_RECORDS} revisions or outages. Choose a shorter period, a cluster or a stack`,
        { reason: 'REPORT_SIZE' },
      );
    take(rows);
    more = rows.length === PAGE_RECORDS;
  }
}

/** Its lists are read side by side, so that the database sorts one while this process adds up another. */
export async function readReport(
  database: Database,
  { filter, scopes, ages }: Omit<Selection, 'filter'> & { filter: SubjectFilter },
  period: Stretch,
  by: ReportGrouping,
): Promise<ServiceReport> {
  const report = new ServiceReport(period, by, await readGaps(database, ages, period));
  const parameters = new Parameters();
  const common = `WITH period AS (SELECT ${parameters.add(period.from, 'bigint')}, ${parameters.add(period.to, 'bigint')}),
    chosen AS NOT MATERIALIZED (SELECT id, stack FROM read_models.deployments d WHERE ${ofSubject(filter, scopes, parameters)})`;
  const reads: Promise<void>[] = [];

  /** In `select`, `$1` and `$2` are the period, and `chosen` holds the deployments. */
  function read<Row>(select: string, take: (rows: Row[]) => unknown): void {
    reads.push(database.transaction((sql) => readPages(sql, common + select, parameters.values, take)));
  }

  // A row that was written before the clock was set back must not stand after those that followed it.
  read<Records['spans'][number]>(
    `
    SELECT deployment_id AS "deploymentId", stack, serving, greatest(at, $1, before) AS "from", least(until, $2) AS "to" FROM (
      SELECT deployment_id, stack, serving, min(at) OVER later AS at,
        min(at) OVER (later ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS until
      FROM read_models.serving JOIN chosen ON id = deployment_id
      WINDOW later AS (PARTITION BY deployment_id ORDER BY version DESC)
    ) s LEFT JOIN read_models.baselines USING (deployment_id)
    WHERE serving <> 'IDLE' AND greatest(at, $1, before) < least(until, $2)`,
    (spans) => report.add({ spans }),
  );
  read<Records['days'][number]>(
    `
    SELECT min(deployment_id) AS "deploymentId", min(stack) AS stack, min(at) AS at,
      sum("upMs")::float8 AS "upMs", sum("downMs")::float8 AS "downMs", sum("unknownMs")::float8 AS "unknownMs"
    FROM (${past('days', { at: 'bigint', '"upMs"': 'bigint', '"downMs"': 'bigint', '"unknownMs"': 'bigint' })}) days
    JOIN chosen ON id = deployment_id WHERE at >= $1 AND at < $2 GROUP BY ${by === 'DAY' ? 'days.at' : 'deployment_id'}`,
    (days) => report.add({ days }),
  );
  let unfinished: ReportedRevision[] = [];
  read<Omit<ReportedRevision, 'marks'> & { marks: string }>(
    `
    SELECT r.deployment_id AS "deploymentId", stack, changed_at AS at, marks,
      release = 'FAILED' OR (undone.number IS NOT NULL AND NOT rollback) AS failed,
      CASE WHEN release = 'PROVEN' THEN ended_at END AS "provenAt"
    FROM (${REVISIONS}) r JOIN chosen ON id = deployment_id
    LEFT JOIN (SELECT deployment_id, number - 1 AS number FROM (${REVISIONS}) r WHERE rollback AND changed_at >= $1) undone USING (deployment_id, number)
    WHERE release IS NOT NULL AND changed_at >= $1 AND changed_at < $2 ORDER BY stack, changed_at, 1`,
    (rows) => {
      const page = rows.map(
        (row) => Object.assign(row, { marks: row.marks ? row.marks.split('\n') : [] }) as ReportedRevision,
      );
      const revisions = unfinished.concat(page);
      // The last stack may go on in the next page.
      unfinished = revisions.splice(
        revisions.findLastIndex(({ stack }) => stack !== revisions.at(-1)?.stack) + 1,
      );
      report.add({ revisions });
    },
  );
  read<Records['recoveries'][number]>(
    `
    SELECT deployment_id AS "deploymentId", chosen.stack, min(started_at) AS "from", ended_at AS "to"
    FROM (${RECOVERIES}) r JOIN chosen ON id = deployment_id
    WHERE ended_at >= $1 AND ended_at < $2 GROUP BY 1, 2, 4`,
    (recoveries) => report.add({ recoveries }),
  );

  await Promise.all(reads);
  return report.add({ revisions: unfinished });
}

/** Those that last too. */
export async function readGaps(sql: Sql, ages: SourceAges, { from, to }: Stretch): Promise<Records['gaps']> {
  const recorded = await sql.query<Records['gaps'][number]>(
    `SELECT nullif(cluster, '') AS cluster, from_at AS "from", to_at AS "to" FROM read_models.gaps WHERE from_at < $2 AND to_at > $1`,
    [from, to],
  );
  const lasting = [...ages.clusters.keys()].flatMap((cluster) => openGaps(ages, cluster));
  return [...recorded, ...lasting.map((gap) => ({ ...gap, to: ages.now }))];
}
