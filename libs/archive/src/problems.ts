import type { RecordedEvent } from '#domain/events/envelope';
import { UNREADABLE_EVENT, type UnreadableData } from '#events/codec/event-codec';

export interface Problem {
  kind: 'GAP' | 'DAMAGED_EVENT' | 'UNFOLDABLE_EVENT' | 'READ_MODEL';
  message: string;
}

export function damageIn({ type, stream, version, data }: RecordedEvent): Problem[] {
  if (type !== UNREADABLE_EVENT) return [];
  const message = `${stream} version ${version} cannot be read: ${(data as UnreadableData).problem}`;
  return [{ kind: 'DAMAGED_EVENT', message }];
}
