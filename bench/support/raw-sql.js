// The baselines: the same rows, written with `pg` alone.

export async function createRawEvents(pool) {
  await pool.query(`CREATE TABLE raw_events (LIKE events INCLUDING ALL);
    ALTER TABLE raw_events ALTER position ADD GENERATED ALWAYS AS IDENTITY`);
}

const COLUMNS =
  'recorded_at, occurred_at, id, version, schema_version, ends_decision, stream, type, origin, data';
const TYPES = ['bigint', 'bigint', 'uuid', 'integer', 'smallint', 'boolean', 'text', 'text', 'text', 'text'];

const valuesOf = (event) => [
  event.recordedAt,
  event.occurredAt,
  event.id,
  event.version,
  1,
  event.endsDecision,
  event.stream,
  event.type,
  JSON.stringify([event.actor.kind, event.actor.name, event.correlationId]),
  JSON.stringify(event.data),
];

export function insertOne(pool, event) {
  return pool.query(
    `INSERT INTO raw_events (${COLUMNS}) VALUES (${TYPES.map((_, at) => `$${at + 1}`)})`,
    valuesOf(event),
  );
}

export function insertBatch(pool, events) {
  const rows = events.map(valuesOf);
  return pool.query(
    `INSERT INTO raw_events (${COLUMNS}) SELECT * FROM unnest(${TYPES.map((type, at) => `$${at + 1}::${type}[]`)})`,
    TYPES.map((_, column) => rows.map((row) => row[column])),
  );
}

export async function createRawRows(pool) {
  await pool.query(
    'CREATE TABLE raw_rows (id text PRIMARY KEY, seen_at bigint NOT NULL, data text NOT NULL)',
  );
}

/** `rows` are `{id, data}`. */
export function upsertBatch(pool, rows) {
  return pool.query(
    `INSERT INTO raw_rows SELECT id, $3, data FROM unnest($1::text[], $2::text[]) AS r(id, data)
     ON CONFLICT (id) DO UPDATE SET seen_at = excluded.seen_at, data = excluded.data`,
    [rows.map(({ id }) => id), rows.map(({ data }) => JSON.stringify(data)), Date.now()],
  );
}

export function batchesOf(items, size) {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, at) =>
    items.slice(at * size, (at + 1) * size),
  );
}

export async function inLanes(lanes, items, work) {
  const queue = items.values();
  await Promise.all(
    Array.from({ length: lanes }, async () => {
      for (const item of queue) await work(item);
    }),
  );
}
