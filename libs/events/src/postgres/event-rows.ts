import type { RecordedEvent } from '#domain/events/envelope';
import { decodeEvent, type StoredEvent } from '../codec/event-codec.js';
import { toPosition } from '../counted-position.js';

/** What the log needs of a database connection. */
export interface Queryable {
  query<Row>(text: string, values?: unknown[]): Promise<Row[]>;
}

export interface EventRow extends StoredEvent {
  position: number;
  stream: string;
  version: number;
}

export const EVENT_COLUMNS = `position, stream, version, id, type, schema_version AS "schemaVersion",
  recorded_at AS "recordedAt", occurred_at AS "occurredAt", ends_decision AS "endsDecision", origin, data`;

export function fromRow(row: EventRow): RecordedEvent {
  return decodeEvent(row, { stream: row.stream, version: row.version, position: toPosition(row.position) });
}

/** One line of what the database function `insert_events` takes. */
export function toLine(stream: string, version: number, event: StoredEvent): string {
  const { id, type, schemaVersion, recordedAt, occurredAt, endsDecision, origin, data } = event;
  const head = `${stream}\t${version}\t${id}\t${type}\t${schemaVersion}\t${recordedAt}\t${occurredAt}`;
  return `${head}\t${endsDecision ? 't' : 'f'}\t${origin}\t${data}`;
}
