import type { Position, RecordedEvent } from '#domain/events/envelope';
import type { EventLog } from '#events/event-log';

const PAGE_EVENTS = 1000;

/** The whole log as it is when the read begins, however fast it grows. */
export async function* readLog(log: EventLog): AsyncGenerator<RecordedEvent> {
  const head = (await log.head()) ?? '';
  for (let after: Position | null = null; ;) {
    const page: RecordedEvent[] = await log.readAll(after, PAGE_EVENTS);
    for (const event of page) {
      if (event.position > head) return;
      after = event.position;
      yield event;
    }
    if (page.length < PAGE_EVENTS) return;
  }
}
