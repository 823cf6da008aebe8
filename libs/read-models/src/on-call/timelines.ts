import type { Sql } from '#database/database';
import { allOf, Parameters, underPrefix } from '#database/parameters';
import type { Scopes } from '#domain/access/principal';
import type { Change } from '#domain/revisions/change';
import type { Revision } from '#domain/revisions/revision';
import type { Status } from '#domain/status/status';
import type { Instant } from '#domain/time';
import type { Cause } from '#engine/fold/rows';
import { selectPageByTime } from '#events/packs/select-packed';
import { holdsDeployment } from '../holds-deployment.js';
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

/** As a condition on `deployment_id`. */
function ofTimeline(filter: TimelineFilter, scopes: Scopes, parameters: Parameters): string {
  const silence = parseSilenceId(filter.incidentId ?? '');
  const conditions = allOf([
    ofSubject(filter, scopes, parameters),
    silence && underPrefix('d.id', silence.cluster, parameters),
    filter.incidentId != null &&
      !silence &&
      `d.id IN (SELECT deployment_id FROM read_models.incident_members WHERE incident_id = ${parameters.add(filter.incidentId, 'text')})`,
  ]);
  return `deployment_id IN (SELECT d.id FROM read_models.deployments d WHERE ${conditions})`;
}

const KEY = ['at', 'deployment_id', 'version', 'step'];

interface Keyed {
  at: Instant;
  deployment_id: string;
  version: number;
  step: number;
}

/** On the columns of `KEY`. */
function onPage(filter: TimelineFilter, { before }: TimelinePage, parameters: Parameters): string {
  return allOf([
    inPeriod('at', filter, parameters),
    before &&
      `(${KEY.join(', ')}) < (${before.map((part, index) => parameters.add(part, index === 1 ? 'text' : 'bigint')).join(', ')})`,
  ]);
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
  const parameters = new Parameters();
  const rows = await sql.query<Keyed & { revision: number; document: string }>(
    `SELECT * FROM (${CHANGES}) r WHERE ${onPage(filter, page, parameters)} AND ${ofTimeline(filter, scopes, parameters)}
     ORDER BY at DESC, deployment_id DESC, version DESC, step DESC LIMIT ${parameters.add(page.limit, 'integer')}`,
    parameters.values,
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

async function readTransitions(
  sql: Sql,
  filter: TimelineFilter,
  scopes: Scopes,
  page: TimelinePage,
): Promise<(Keyed & { cause: string; status: string })[]> {
  const parameters = new Parameters();
  const isWanted = (own: Parameters): string => ofTimeline(filter, scopes, own);
  const transitions = selectPageByTime(HISTORY, {
    columns: `${KEY.join(', ')}, cause, status`,
    where: `transition AND ${onPage(filter, page, parameters)} AND ${isWanted(parameters)}`,
    packs: allOf([
      ...[filter.to, page.before?.[0]].map(
        (end) => end != null && `first_at <= ${parameters.add(end, 'bigint')}`,
      ),
      filter.from != null && `last_at >= ${parameters.add(filter.from, 'bigint')}`,
      await holdsDeployment(sql, isWanted, parameters),
    ]),
    order: KEY,
    descending: true,
    limit: parameters.add(page.limit, 'integer'),
  });
  return sql.query(transitions, parameters.values);
}

const compare = (a: TimelineKey, b: TimelineKey): number =>
  a[0] - b[0] || Number(a[1] > b[1]) - Number(a[1] < b[1]) || a[2] - b[2] || a[3] - b[3];

export async function readTimeline(
  sql: Sql,
  { filter, scopes, ages }: Omit<Selection, 'filter'> & { filter: TimelineFilter },
  page: TimelinePage,
): Promise<TimelineEntry[]> {
  const rows = await readTransitions(sql, filter, scopes, page);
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
