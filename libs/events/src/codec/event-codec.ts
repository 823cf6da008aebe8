import type { Actor, NewEvent, Position, RecordedEvent } from '#domain/events/envelope';
import { currentSchemaVersion, upcast, type Upcasters } from './upcasters.js';

/** An event as every store keeps it. */
export interface StoredEvent {
  id: string;
  type: string;
  schemaVersion: number;
  recordedAt: number;
  occurredAt: number;
  endsDecision: boolean;
  /** JSON: the actor's kind and name, the correlation id, and on whose behalf if anyone's. */
  origin: string;
  /** JSON. */
  data: string;
}

export interface Place {
  stream: string;
  version: number;
  position: Position;
}

/** Stands in for an event that is damaged or from a later release, so that it fails one stream and not every reader. */
export const UNREADABLE_EVENT = 'UnreadableEvent';

export interface UnreadableData {
  problem: string;
  stored: Pick<StoredEvent, 'type' | 'schemaVersion' | 'origin' | 'data'>;
}

type Origin = [kind: Actor['kind'], name: string, correlationId: string, onBehalfOf?: string];

export function encodeEvent(event: NewEvent, upcasters?: Upcasters): StoredEvent {
  const { id, type, recordedAt, occurredAt, endsDecision, actor, correlationId } = event;
  const origin: Origin = [actor.kind, actor.name, correlationId];
  if (actor.onBehalfOf != null) origin.push(actor.onBehalfOf);
  return {
    id,
    type,
    schemaVersion: currentSchemaVersion(type, upcasters),
    recordedAt,
    occurredAt,
    endsDecision,
    origin: JSON.stringify(origin),
    data: JSON.stringify(event.data ?? null),
  };
}

/** The events of one report follow each other, and all have the same origin. */
let lastOrigin: { text: string; actor: Actor; correlationId: string } | undefined;

function decodeOrigin(text: string): Pick<RecordedEvent, 'actor' | 'correlationId'> {
  if (lastOrigin?.text === text) return lastOrigin;
  const [kind, name, correlationId, onBehalfOf] = JSON.parse(text) as Origin;
  const actor = onBehalfOf === undefined ? { kind, name } : { kind, name, onBehalfOf };
  lastOrigin = { text, actor, correlationId };
  return lastOrigin;
}

function decode(stored: StoredEvent, place: Place, upcasters?: Upcasters): RecordedEvent {
  const { actor, correlationId } = decodeOrigin(stored.origin);
  return {
    stream: place.stream,
    version: place.version,
    position: place.position,
    id: stored.id,
    type: stored.type,
    recordedAt: stored.recordedAt,
    occurredAt: stored.occurredAt,
    actor,
    correlationId,
    endsDecision: stored.endsDecision,
    data: upcast(stored.type, stored.schemaVersion, JSON.parse(stored.data), upcasters),
  };
}

export function decodeEvent(stored: StoredEvent, place: Place, upcasters?: Upcasters): RecordedEvent {
  try {
    return decode(stored, place, upcasters);
  } catch (error) {
    const { type, schemaVersion, origin, data } = stored;
    const unreadable: UnreadableData = {
      problem: (error as Error).message,
      stored: { type, schemaVersion, origin, data },
    };
    const standIn = { type: UNREADABLE_EVENT, schemaVersion: 1, origin: '["SYSTEM","log",""]' };
    return decode({ ...stored, ...standIn, data: JSON.stringify(unreadable) }, place);
  }
}
