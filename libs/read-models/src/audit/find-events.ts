import type { Sql } from '#database/database';
import { allOf, Parameters, withinScopes } from '#database/parameters';
import type { Scopes } from '#domain/access/principal';
import type { Position } from '#domain/events/envelope';
import type { Instant } from '#domain/time';
import { countIn } from '#events/packs/packed-table';
import { selectPacked, selectPage, type Selection } from '#events/packs/select-packed';
import { DEPLOYMENTS_OF_PACK, holdsDeployment } from '../holds-deployment.js';
import type { IndexedEvent } from './event-index.js';
import { digestsOf, INDEX, mayHold } from './packed-index.js';

export interface EventFilter {
  ids?: string[] | null;
  deploymentId?: string | null;
  stack?: string | null;
  cluster?: string | null;
  revision?: number | null;
  type?: string[] | null;
  actor?: string | null;
  correlationId?: string | null;
  from?: Instant | null;
  to?: Instant | null;
  refused?: boolean | null;
}

const FOUND = ['position', 'stream', 'version', 'cluster', 'deployment_id', 'revision'] as const;

export type FoundEvent = Pick<IndexedEvent, (typeof FOUND)[number]>;

type Condition = Omit<Selection, 'columns'>;

function all(conditions: (Condition | false)[]): Required<Condition> {
  const given = conditions.filter((condition) => condition !== false);
  return {
    where: allOf(given.map(({ where }) => where)),
    wherePacked: allOf(given.map(({ where, wherePacked = where }) => wherePacked)),
    packs: allOf(given.map(({ packs }) => packs)),
  };
}

async function ofSubject(
  sql: Sql,
  { deploymentId, stack, cluster }: EventFilter,
  scopes: Scopes,
  parameters: Parameters,
): Promise<Condition> {
  const isWanted = (own: Parameters): string =>
    allOf([
      deploymentId != null && `deployment_id = ${own.add(deploymentId, 'text')}`,
      stack != null &&
        `deployment_id IN (SELECT id FROM read_models.deployments WHERE stack = ${own.add(stack, 'text')})`,
      cluster != null && `cluster = ${own.add(cluster, 'text')}`,
      // A cluster's own events are within a scope that holds all of it, and Candor's own are within none.
      withinScopes(`coalesce(deployment_id, cluster || '/*')`, scopes, own),
    ]);
  const where = isWanted(parameters);
  return { where, packs: where === 'true' ? where : await holdsDeployment(sql, isWanted, parameters) };
}

function ofEvent(filter: EventFilter, parameters: Parameters): Condition[] {
  const when = <T>(
    value: T | null | undefined,
    type: string,
    condition: (value: string) => Condition,
  ): Condition[] => (value == null ? [] : [condition(parameters.add(value, type))]);
  const digested = (column: string, texts: string): Condition => ({
    where: `${column} = ANY(${texts})`,
    wherePacked: `${column} = ANY(${digestsOf(texts)})`,
    packs: mayHold(texts),
  });
  return [
    ...when(filter.ids, 'text[]', (ids) => digested('id', ids)),
    ...when(filter.correlationId, 'text', (id) => digested('correlation_id', `ARRAY[${id}]`)),
    ...when(filter.revision, 'integer', (number) => ({
      where: `revision = ${number}`,
      packs: mayHold(`ARRAY[${number}::text]`),
    })),
    ...when(filter.type, 'text[]', (types) => ({ where: `type = ANY(${types})`, packs: mayHold(types) })),
    ...when(filter.actor, 'text', (name) => ({
      where: `actor = ${name} OR on_behalf_of = ${name}`,
      packs: mayHold(`ARRAY[${name}]`),
    })),
    ...when(filter.from, 'bigint', (from) => ({
      where: `recorded_at >= ${from}`,
      packs: `last_at >= ${from}`,
    })),
    ...when(filter.to, 'bigint', (to) => ({ where: `recorded_at <= ${to}`, packs: `first_at <= ${to}` })),
    ...(filter.refused === true ? [{ where: 'refused', packs: 'false' }] : []),
    ...(filter.refused === false ? [{ where: 'NOT refused', packs: 'true' }] : []),
  ];
}

export async function pageEvents(
  sql: Sql,
  filter: EventFilter,
  scopes: Scopes,
  { after, newestFirst, limit }: { after: Position | null; newestFirst: boolean; limit: number },
): Promise<FoundEvent[]> {
  const parameters = new Parameters();
  const beyond = after !== null && `position ${newestFirst ? '<' : '>'} ${parameters.add(after, 'text')}`;
  const page = selectPage(INDEX, {
    ...all([
      beyond !== false && { where: beyond, packs: `${newestFirst ? 'first' : 'last'}_${beyond}` },
      ...ofEvent(filter, parameters),
      await ofSubject(sql, filter, scopes, parameters),
    ]),
    columns: FOUND.join(', '),
    order: ['position'],
    descending: newestFirst,
    limit: parameters.add(limit, 'integer'),
  });
  return sql.query<FoundEvent>(page, parameters.values);
}

export async function countEvents(sql: Sql, filter: EventFilter, scopes: Scopes): Promise<number> {
  const parameters = new Parameters();
  const [ofEvents, subject] = [ofEvent(filter, parameters), await ofSubject(sql, filter, scopes, parameters)];
  const matching = all([...ofEvents, subject]);
  // A pack knows how many events each of its deployments has.
  const packed =
    ofEvents.length === 0
      ? `SELECT coalesce(sum(${countIn('deployment_id')}), 0) FROM (SELECT subjects FROM ${INDEX.packs} WHERE ${subject.packs}) pack,
           LATERAL ${DEPLOYMENTS_OF_PACK} WHERE ${subject.where}`
      : `SELECT count(*) FROM (${selectPacked(INDEX, { ...matching, columns: 'position' })}) packed`;
  const [row] = await sql.query<{ count: number }>(
    `SELECT count(*) + (${packed}) AS count FROM ${INDEX.table} WHERE ${matching.where}`,
    parameters.values,
  );
  return row?.count ?? 0;
}
