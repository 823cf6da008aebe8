import type { Position } from '#domain/events/envelope';
import { deploymentStream } from '#domain/events/streams';
import { toCount } from '../counted-position.js';
import {
  firstVersionOf,
  holdsAfter,
  holdsAny,
  lastVersionOf,
  subjectsAs,
  type PackedTable,
} from '../packs/packed-table.js';
import { selectAll, selectPage } from '../packs/select-packed.js';
import { copyIntoPack } from '../packs/write-packs.js';
import type { Queryable } from './event-rows.js';

export const EVENTS: PackedTable = {
  table: 'events',
  packs: 'packed_events',
  rowType: 'packed_event',
  columns: [
    'position',
    'recorded_at',
    'occurred_at',
    'id',
    'version',
    'schema_version',
    'ends_decision',
    'stream',
    'type',
    'origin',
    'data',
  ],
  subject: 'stream',
  time: 'recorded_at',
  // The other streams are short or are soon dropped, and an erasure rewrites some. The function keeps the planner on positions.
  packable: `strpos(stream, '${deploymentStream('')}') = 1`,
  bytes: 'octet_length(data)',
};

const ORDERED = { columns: EVENTS.columns.join(', '), order: ['position'] };

/** Takes a position and a limit. */
export const SELECT_ALL = selectPage(EVENTS, {
  ...ORDERED,
  where: 'position > $1',
  packs: 'last_position > $1',
  limit: '$2',
});

/** Takes a stream, a version and a limit. */
export const SELECT_STREAM = selectPage(EVENTS, {
  ...ORDERED,
  where: 'stream = $1 AND version > $2',
  packs: holdsAfter('$1', '$2'),
  order: ['version'],
  limit: '$3',
});

const isInTail = (stream: string, version: string): string =>
  `${version} > ($2::jsonb ->> ${stream})::integer`;

/** Takes streams, and an object that gives each a version. A pack that several share is opened once. */
export const SELECT_TAILS = `SELECT DISTINCT ON (position) * FROM (${selectAll(EVENTS, {
  ...ORDERED,
  where: `stream = ANY($1::text[]) AND ${isInTail('stream', 'version')}`,
  packs: `${holdsAny('$1::text[]')} AND EXISTS (SELECT FROM ${subjectsAs('name')} WHERE ${isInTail('name', lastVersionOf('name'))})`,
})}) tails`;

/**
 * Makes one pack, if there are events enough. Appends and readers look for a stream's end in the table alone, so
 * its last packed event stays there too, until a later one is packed.
 */
export async function packEvents(sql: Queryable, through: Position): Promise<boolean> {
  const range = await copyIntoPack(sql, EVENTS, toCount(through));
  if (!range) return false;
  await sql.query(
    `DELETE FROM events e USING (
       SELECT name, ${firstVersionOf('name')} AS first, ${lastVersionOf('name')} AS last
       FROM packed_events, LATERAL ${subjectsAs('name')} WHERE first_position = $1
     ) packed
     WHERE e.stream = name AND e.version BETWEEN first - 1 AND last - 1 AND (e.version >= first OR e.version = (
       SELECT ${lastVersionOf('e.stream')} FROM packed_events WHERE last_position >= e.position ORDER BY last_position LIMIT 1))`,
    [range.first],
  );
  return true;
}
