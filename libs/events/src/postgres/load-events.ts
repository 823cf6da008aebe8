import type { RecordedEvent } from '#domain/events/envelope';
import { encodeEvent } from '../codec/event-codec.js';
import { type Queryable, toLine } from './event-rows.js';

const PAGE_CHARACTERS = 1_000_000;

/** Fills an empty log, inside the caller's transaction. Returns false, having written nothing, if it is not empty. */
export async function loadEvents(
  transaction: Queryable,
  events: AsyncIterable<RecordedEvent>,
): Promise<boolean> {
  const [head] = await transaction.query<{ position: number }>('SELECT position FROM log_head FOR UPDATE');
  if (head?.position !== 0) return false;

  let page: string[] = [];
  let characters = 0;
  const flush = async (): Promise<void> => {
    await transaction.query(`SELECT insert_events((SELECT position FROM log_head), $1, '{}')`, [
      page.join('\n'),
    ]);
    [page, characters] = [[], 0];
  };
  for await (const event of events) {
    const line = toLine(event.stream, event.version, encodeEvent(event));
    page.push(line);
    characters += line.length;
    if (characters > PAGE_CHARACTERS) await flush();
  }
  if (page.length > 0) await flush();
  return true;
}
