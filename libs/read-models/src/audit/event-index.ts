import { unnestRows, type Columns } from '#database/bulk';
import type { Sql } from '#database/database';
import { Parameters } from '#database/parameters';
import type { Position, RecordedEvent } from '#domain/events/envelope';
import { isLasting, parseStream } from '#domain/events/streams';
import { splitDeploymentId } from '#domain/identifiers';
import type { Instant } from '#domain/time';
import { TRIMMED } from '#engine/baselines/restarts';
import { pause } from '#timing/pause';

const POLL_MS = 50;

/** Where to find an event in the log, and what to find it by. The event itself stays in the log alone. */
export interface IndexedEvent {
  position: Position;
  id: string;
  stream: string;
  version: number;
  type: string;
  recorded_at: Instant;
  actor: string;
  on_behalf_of: string | null;
  correlation_id: string;
  cluster: string | null;
  deployment_id: string | null;
  revision: number | null;
  refused: boolean;
}

const COLUMNS: Columns<IndexedEvent> = {
  position: 'text',
  id: 'text',
  stream: 'text',
  version: 'integer',
  type: 'text',
  recorded_at: 'bigint',
  actor: 'text',
  on_behalf_of: 'text',
  correlation_id: 'text',
  cluster: 'text',
  deployment_id: 'text',
  revision: 'integer',
  refused: 'boolean',
};

export async function indexedThrough(sql: Sql): Promise<Position | null> {
  const [row] = await sql.query<{ position: Position | null }>('SELECT position FROM audit.checkpoint');
  return row?.position ?? null;
}

/** Gives whether the index has reached `position` in that time. */
export async function waitForIndex(sql: Sql, position: Position | null, waitMs: number): Promise<boolean> {
  const giveUpAt = performance.now() + waitMs;
  while (((await indexedThrough(sql)) ?? '') < (position ?? '')) {
    if (performance.now() > giveUpAt) return false;
    await pause(POLL_MS);
  }
  return true;
}

/** Does nothing unless the index still ends at `from`. */
export async function addToIndex(sql: Sql, from: Position | null, events: RecordedEvent[]): Promise<void> {
  const parameters = new Parameters();
  const rows = events.filter(isAudited).map(indexEntry);
  await sql.query(
    `WITH moved AS (
       UPDATE audit.checkpoint SET position = ${parameters.add(events.at(-1)?.position ?? from, 'text')}
       WHERE position IS NOT DISTINCT FROM ${parameters.add(from, 'text')} RETURNING 1
     )
     INSERT INTO audit.events (${Object.keys(COLUMNS).join(', ')})
     SELECT * FROM ${unnestRows(COLUMNS, rows, parameters)} WHERE EXISTS (SELECT FROM moved)`,
    parameters.values,
  );
}

const isAudited = ({ stream, type }: RecordedEvent): boolean =>
  isLasting(stream) && type !== TRIMMED && type !== 'StreamErased';

function indexEntry(event: RecordedEvent): IndexedEvent {
  const { kind, subject } = parseStream(event.stream);
  const { revision, rejection } = (event.data ?? {}) as { revision?: unknown; rejection?: unknown };
  return {
    position: event.position,
    id: event.id,
    stream: event.stream,
    version: event.version,
    type: event.type,
    recorded_at: event.recordedAt,
    actor: event.actor.name,
    on_behalf_of: event.actor.onBehalfOf ?? null,
    correlation_id: event.correlationId,
    cluster: kind === 'system' ? null : splitDeploymentId(subject).cluster,
    deployment_id: kind === 'deployment' ? subject : null,
    revision: typeof revision === 'number' ? revision : null,
    refused: rejection != null,
  };
}
