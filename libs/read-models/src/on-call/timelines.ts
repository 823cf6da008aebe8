import type { Sql } from '#database/database';
import { allOf, Parameters, underPrefix } from '#database/parameters';
import type { Scopes } from '#domain/access/principal';
import type { Change } from '#domain/revisions/change';
import type { Revision } from '#domain/revisions/revision';
import type { Status } from '#domain/status/status';
import type { Instant } from '#domain/time';
import type { Cause } from '#engine/fold/rows';
import { holds, subjectsAs } from '#events/packs/packed-table';
import { selectAll, selectPackedPage } from '#events/packs/select-packed';
import { HISTORY } from '../statuses/packed-history.js';
import type { Selection } from '../statuses/status-filter.js';
import { parseStatus } from '../statuses/statuses.js';
import { parseSilenceId, readSilences, type Silence } from './silences.js';
import { inPeriod, ofSubject, type PeriodFilter } from './subject.js';

export interface TimelineFilter extends PeriodFilter {
  incidentId?: string | null;
}

/** Both lists are newest first, by this key. */
export type TimelineKey = [at: Instant, subject: string, version: number, step: number];

interface TimelinePage {
  before: TimelineKey | null;
  limit: number;
}

function ofTimeline(filter: TimelineFilter, scopes: Scopes, parameters: Parameters): string {
  const silence = parseSilenceId(filter.incidentId ?? '');
  return allOf([
    ofSubject(filter, scopes, parameters),
    silence && underPrefix('d.id', silence.cluster, parameters),
    filter.incidentId != null &&
      !silence &&
      `d.id IN (SELECT deployment_id FROM read_models.incident_members WHERE incident_id = ${parameters.add(filter.incidentId, 'text')})`,
  ]);
}

const KEY = ['at', 'deployment_id', 'version', 'step'];

/** The conditions of one page, as SQL. `subject` is on `read_models.deployments d`, and `time` on the columns of `KEY`. */
interface PageConditions {
  subject: string;
  time: string;
  parameters: Parameters;
}

/** Runs `rows`, which gives the columns of `KEY`, for one page. */
function readPage<Row>(
  sql: Sql,
  rows: (conditions: PageConditions) => string,
  filter: TimelineFilter,
  scopes: Scopes,
  { before, limit }: TimelinePage,
): Promise<(Row & { at: Instant; deployment_id: string; version: number; step: number })[]> {
  const parameters = new Parameters();
  const subject = ofTimeline(filter, scopes, parameters);
  const time = allOf([
    inPeriod('at', filter, parameters),
    before &&
      `(${KEY.join(', ')}) < (${before.map((part, index) => parameters.add(part, index === 1 ? 'text' : 'bigint')).join(', ')})`,
  ]);
  return sql.query(
    `SELECT r.* FROM (SELECT * FROM (${rows({ subject, time, parameters })}) r WHERE ${time}) r
     JOIN read_models.deployments d ON d.id = r.deployment_id WHERE ${subject}
     ORDER BY r.at DESC, r.deployment_id DESC, r.version DESC, r.step DESC LIMIT ${parameters.add(limit, 'integer')}`,
    parameters.values,
  );
}

export type StoredChange = { key: TimelineKey; revision: number } & (
  { change: Change } | { release: Revision }
);

/** A release has the version 0, and its number as the step. */
const CHANGES = `
  SELECT at, deployment_id, version, step, revision, change AS document FROM read_models.changes
  UNION ALL SELECT changed_at, deployment_id, 0, number, number, revision FROM read_models.revisions`;

export async function readChangeList(
  sql: Sql,
  filter: TimelineFilter,
  scopes: Scopes,
  page: TimelinePage,
): Promise<StoredChange[]> {
  const rows = await readPage<{ revision: number; document: string }>(
    sql,
    () => CHANGES,
    filter,
    scopes,
    page,
  );
  return rows.map(({ at, deployment_id, version, step, revision, document }) => ({
    key: [at, deployment_id, version, step],
    revision,
    ...(version === 0
      ? { release: JSON.parse(document) as Revision }
      : { change: JSON.parse(document) as Change }),
  }));
}

/** A deployment's transition, or with no `status` an edge of its cluster's silence. */
export type TimelineEntry = { key: TimelineKey } & (
  { status: Status; cause: Cause } | { silence: Silence; begins: boolean }
);

/** Times follow positions only roughly. So the last packs give a page, and its earliest time tells which others can add to it. */
function transitions(
  { subject, time, parameters }: PageConditions,
  { deploymentId, from, to }: TimelineFilter,
  { before, limit }: TimelinePage,
): string {
  const isWanted = `EXISTS (SELECT FROM read_models.deployments d WHERE d.id = deployment_id AND ${subject})`;
  const packs = allOf([
    ...[to, before?.[0]].map((end) => end != null && `first_at <= ${parameters.add(end, 'bigint')}`),
    from != null && `last_at >= ${parameters.add(from, 'bigint')}`,
    deploymentId != null && holds(parameters.add(deploymentId, 'text')),
    `EXISTS (SELECT FROM ${subjectsAs('deployment_id')} WHERE ${isWanted})`,
  ]);
  const some = selectPackedPage(HISTORY, {
    columns: KEY.join(', '),
    where: `transition AND ${time} AND ${isWanted}`,
    packs,
    order: KEY,
    descending: true,
    limit,
  });
  return selectAll(HISTORY, {
    columns: `${KEY.join(', ')}, cause, status`,
    where: 'transition',
    packs: `last_at >= coalesce((SELECT min(at) FROM (${some}) page HAVING count(*) = ${limit}), 0) AND ${packs}`,
  });
}

const compare = (a: TimelineKey, b: TimelineKey): number =>
  a[0] - b[0] || Number(a[1] > b[1]) - Number(a[1] < b[1]) || a[2] - b[2] || a[3] - b[3];

export async function readTimeline(
  sql: Sql,
  { filter, scopes, ages }: Omit<Selection, 'filter'> & { filter: TimelineFilter },
  page: TimelinePage,
): Promise<TimelineEntry[]> {
  const rows = await readPage<{ cause: string; status: string }>(
    sql,
    (conditions) => transitions(conditions, filter, page),
    filter,
    scopes,
    page,
  );
  const entries: TimelineEntry[] = rows.map((row) => ({
    key: [row.at, row.deployment_id, row.version, row.step],
    status: parseStatus(row),
    cause: JSON.parse(row.cause) as Cause,
  }));

  const [from, to] = [
    filter.from ?? -Infinity,
    Math.min(filter.to ?? ages.now, page.before?.[0] ?? Infinity),
  ];
  const cluster = parseSilenceId(filter.incidentId ?? '')?.cluster;
  const silences =
    filter.incidentId != null && !cluster
      ? []
      : await readSilences(
          sql,
          { ...filter, to, cluster: cluster ?? filter.cluster },
          { scopes, ages },
          { before: null, limit: page.limit + 1 },
        );
  for (const silence of silences) {
    for (const [step, at] of [silence.from, silence.to].entries()) {
      if (at === null || at < from || at > to) continue;
      const key: TimelineKey = [at, silence.cluster, 0, step];
      if (!page.before || compare(key, page.before) < 0) entries.push({ key, silence, begins: step === 0 });
    }
  }
  return entries.sort((a, b) => compare(b.key, a.key)).slice(0, page.limit);
}
