import type {
  EventData,
  JSONType,
  Position as LogPosition,
  RecordedEvent as Record,
} from '@eventstore/db-client';
import { badInput } from '#domain/errors';
import type { Position, RecordedEvent } from '#domain/events/envelope';
import { decodeEvent, type StoredEvent } from '../codec/event-codec.js';

const HEX_DIGITS = 16;

type Metadata = Pick<StoredEvent, 'schemaVersion' | 'recordedAt' | 'occurredAt' | 'endsDecision'> & {
  origin: unknown;
};

const hex = (offset: bigint): string => offset.toString(16).padStart(HEX_DIGITS, '0');

export const toPosition = ({ commit, prepare }: LogPosition): Position => hex(commit) + hex(prepare);

export function toLogPosition(position: Position): LogPosition {
  if (!/^[0-9a-f]{32}$/.test(position)) throw badInput('cursor', 'is not a position in this log');
  return {
    commit: BigInt(`0x${position.slice(0, HEX_DIGITS)}`),
    prepare: BigInt(`0x${position.slice(HEX_DIGITS)}`),
  };
}

export function positionOf({ position }: Record): Position {
  if (!position) throw new Error('EventStoreDB gave an event with no position; Candor needs 22.10 or later');
  return toPosition(position);
}

export function toEventData({ id, type, data, origin, ...rest }: StoredEvent): EventData {
  const metadata: Metadata = { ...rest, origin: JSON.parse(origin) };
  return { id, type, contentType: 'application/json', data: JSON.parse(data) as JSONType, metadata };
}

/** Revisions count from 0, and versions from 1. */
export function fromRecord(record: Record, prefix: string): RecordedEvent {
  const metadata = (record.metadata ?? {}) as Partial<Metadata>;
  const data: unknown = record.data;
  const stored: StoredEvent = {
    id: record.id,
    type: record.type,
    schemaVersion: metadata.schemaVersion ?? 0,
    recordedAt: metadata.recordedAt ?? record.created.getTime(),
    occurredAt: metadata.occurredAt ?? record.created.getTime(),
    endsDecision: metadata.endsDecision ?? true,
    origin: JSON.stringify(metadata.origin ?? null),
    // The client hands over the raw text of JSON that it could not parse.
    data: typeof data === 'string' ? data : JSON.stringify(data),
  };
  return decodeEvent(stored, {
    stream: record.streamId.slice(prefix.length),
    version: Number(record.revision) + 1,
    position: positionOf(record),
  });
}
