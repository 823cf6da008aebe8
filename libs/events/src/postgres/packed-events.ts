import type { Position } from '#domain/events/envelope';
import { deploymentStream } from '#domain/events/streams';
import { toCount } from '../counted-position.js';
import { firstVersionOf, lastVersionOf, subjectsAs, type PackedTable } from '../packs/packed-table.js';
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
