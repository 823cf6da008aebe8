import { Query, QueryHandler, type IQueryHandler } from '@nestjs/cqrs';
import { Database } from '#database/database';
import type { Scopes } from '#domain/access/principal';
import { summaryOf } from '#domain/audit/summary';
import type { RecordedEvent } from '#domain/events/envelope';
import { SECOND_MS } from '#domain/time';
import { Engine } from '#engine/engine';
import { waitForIndex } from '#read-models/audit/event-index';
import { countEvents, pageEvents, type FoundEvent } from '#read-models/audit/find-events';
import { connection, decodeCursor, encodeCursor, pageSize, type Connection } from '../graphql/paging.js';
import type { Event, QueryEventsArgs, Rejection } from '../graphql/schema.generated.js';
import { requireKept } from '../retention/require-kept.js';
import { checkFilter } from './check-filter.js';

export const MAX_INDEX_WAIT_MS = 3 * SECOND_MS;
/** Reading past this many events that are not wanted costs about as much as another round trip. */
const MAX_SKIPPED_EVENTS = 20;

export class ListEvents extends Query<Connection<Event>> {
  constructor(
    readonly args: QueryEventsArgs,
    readonly scopes: Scopes,
  ) {
    super();
  }
}

@QueryHandler(ListEvents)
export class ListEventsHandler implements IQueryHandler<ListEvents> {
  constructor(
    private readonly database: Database,
    private readonly engine: Engine,
  ) {}

  async execute({ args, scopes }: ListEvents): Promise<Connection<Event>> {
    const { database } = this;
    const size = pageSize(args.first);
    const filter = args.filter ?? {};
    checkFilter(filter);
    await requireKept(this.engine.log, 'filter.to', filter.to);
    const [after = null] = args.after ? decodeCursor(args.after, ['string']) : [];
    // So that someone who has just acted finds their event. With the projector away, they get what is indexed.
    if (after === null) await waitForIndex(database, await this.engine.log.head(), MAX_INDEX_WAIT_MS);
    const entries = await pageEvents(database, filter, scopes, {
      after,
      newestFirst: args.newestFirst ?? false,
      limit: size + 1,
    });
    const events = await this.fetch(entries);
    const nodes = entries.flatMap((entry) => {
      const event = events.get(entry.position);
      return event ? [describeEvent(entry, event)] : [];
    });
    return connection(
      nodes,
      size,
      ({ cursor }) => cursor,
      () => countEvents(database, filter, scopes),
    );
  }

  private async fetch(entries: FoundEvent[]): Promise<Map<string, RecordedEvent>> {
    const events = new Map<string, RecordedEvent>();
    for (const { stream, first, last } of runsOf(entries)) {
      const run = await this.engine.log.readStream({ stream, afterVersion: first - 1 }, last - first + 1);
      for (const event of run) events.set(event.position, event);
    }
    return events;
  }
}

function* runsOf(entries: FoundEvent[]): Iterable<{ stream: string; first: number; last: number }> {
  for (const [stream, ofStream] of Map.groupBy(entries, (entry) => entry.stream)) {
    const versions = ofStream.map(({ version }) => version).sort((a, b) => a - b);
    let first = versions[0] ?? 0;
    for (const [index, last] of versions.entries()) {
      const next = versions[index + 1] ?? Infinity;
      if (next - last <= MAX_SKIPPED_EVENTS) continue;
      yield { stream, first, last };
      first = next;
    }
  }
}

function describeEvent(entry: FoundEvent, event: RecordedEvent): Event {
  const { attempt, rejection } = (event.data ?? {}) as { attempt?: number; rejection?: Rejection };
  return {
    ...event,
    data: event.data ?? {},
    cursor: encodeCursor([entry.position]),
    cluster: entry.cluster,
    deploymentId: entry.deployment_id,
    revision: entry.revision,
    attempt,
    rejection,
    summary: summaryOf(event),
  };
}
