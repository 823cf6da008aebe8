import type { PackedTable } from '#events/packs/packed-table';

/** Random ids do not compress, so a pack keeps 64 bits of their hash. The log has the ids themselves. */
export const digestOf = (text: string): string => `('x' || left(md5(${text}), 16))::bit(64)::bigint`;

// A pack's Bloom filter stands in for the table's indexes. Of a thousand packs that lack a value, about two are opened.
const BLOOM_BITS = 8192;
const BLOOM_SHIFTS = [0, 16, 32, 48];
const bitOf = (shift: number | string): string => `((digest >> ${shift}) & ${BLOOM_BITS - 1})::integer`;

const DIGESTS = `SELECT id AS digest FROM members UNION SELECT correlation_id FROM members
  UNION SELECT ${digestOf('value')} FROM (
    SELECT DISTINCT unnest(ARRAY[type, actor, on_behalf_of, revision::text]) AS value FROM members
  ) others`;

export const digestsOf = (texts: string): string =>
  `ARRAY(SELECT ${digestOf('value')} FROM unnest(${texts}) value)`;

/** Whether a pack can have an entry with one of these as its id, correlation id, type, actor or revision. */
export const mayHold = (texts: string): string =>
  `EXISTS (SELECT FROM unnest(${digestsOf(texts)}) digest
     WHERE ${BLOOM_SHIFTS.map((shift) => `get_bit(bloom, ${bitOf(shift)}) = 1`).join(' AND ')})`;

export const INDEX: PackedTable = {
  table: 'audit.events',
  packs: 'audit.packed_events',
  rowType: 'audit.packed_entry',
  columns: [
    'id',
    'correlation_id',
    'recorded_at',
    'version',
    'position',
    'revision',
    'refused',
    'stream',
    'type',
    'actor',
    'on_behalf_of',
    'cluster',
    'deployment_id',
  ],
  subject: 'deployment_id',
  time: 'recorded_at',
  // The other entries are few. An erasure rewrites some, and each scrape counts the refusals.
  packable: 'deployment_id IS NOT NULL AND NOT refused',
  bytes: '0',
  stored: { id: digestOf('id'), correlation_id: digestOf('correlation_id') },
  summary: `SELECT bit_or(B'1'::bit(${BLOOM_BITS}) >> ${bitOf('shift')}) FROM (${DIGESTS}) digests, unnest(ARRAY[${BLOOM_SHIFTS.join()}]) shift`,
};
