import type { z } from 'zod';
import { CandorError } from '#domain/errors';
import type { RecordedEvent } from '#domain/events/envelope';
import { findProblem } from '#events/codec/encode-append';
import { upcast } from '#events/codec/upcasters';
import { toPosition } from '#events/counted-position';
import {
  chainSum,
  type Entry,
  entrySchemas,
  FORMAT,
  FORMAT_VERSION,
  type Header,
  headerSchema,
  type RowEntry,
} from './format.js';
import { readLines, UnreadableBytes } from './lines.js';
import { damageIn, type Problem } from './problems.js';
import { StreamOrder } from './stream-order.js';

export interface ArchiveFile {
  /** A regular file, since it is read more than once. */
  path: string;
  /** What errors call it. */
  name: string;
}

export type ArchiveItem = { header: Header } | { event: RecordedEvent } | RowEntry;

const NOT_AN_EXPORT = 'this is not a Candor export. Make one with: candor log export FILE';

class BadLine extends Error {}

function parseWith<T>(schema: z.ZodType<T>, value: unknown): T {
  const { data, error } = schema.safeParse(value);
  if (!error) return data;
  throw new BadLine(`${error.issues[0]?.path.join('.')}: ${error.issues[0]?.message}`);
}

/** Checks the lines of one file, in order. */
class LineChecker {
  private records = 0;
  private sum = '';
  private readonly seen = { events: 0, rows: 0 };
  private readonly order = new StreamOrder();
  private ended = false;

  read(line: string): ArchiveItem | null {
    if (this.ended) throw new BadLine('there is more after the end of the export');
    const record = this.unseal(line);
    if (this.records === 1) return { header: parseWith(headerSchema, record) };
    const kind = (['event', 'table', 'end'] as const).find((key) => key in record) ?? 'event';
    const entry = parseWith<Entry>(entrySchemas[kind], record);
    if ('event' in entry) return { event: this.toEvent(entry) };
    if ('end' in entry) return this.end(entry.end);
    this.seen.rows++;
    return entry;
  }

  finish(): void {
    if (this.records === 0) throw new BadLine('the file is empty');
    if (!this.ended) throw new BadLine('the export is cut off after this line');
  }

  private unseal(line: string): Record<string, unknown> {
    const first = ++this.records === 1;
    let parsed: unknown;
    try {
      parsed = JSON.parse(line);
    } catch {
      const foreign = first && !line.includes(FORMAT);
      throw new BadLine(
        foreign ? NOT_AN_EXPORT : 'it is not one whole JSON record: the export was cut off or edited',
      );
    }
    const { sum, ...record } = (parsed ?? {}) as Record<string, unknown>;
    if (typeof record.n === 'number' && sum !== undefined && record.n !== this.records) {
      throw new BadLine(
        `it holds record ${record.n} where ${this.records} belongs: lines are missing, repeated or reordered`,
      );
    }
    if (first && record.format !== FORMAT) throw new BadLine(NOT_AN_EXPORT);
    if (first && Number(record.formatVersion) > FORMAT_VERSION) {
      throw new BadLine(
        `the export has format ${Number(record.formatVersion)}, and this release reads up to ${FORMAT_VERSION}. Upgrade Candor`,
      );
    }
    this.sum = chainSum(this.sum, JSON.stringify(record));
    if (sum !== this.sum) throw new BadLine('its checksum does not match: it was edited or damaged');
    return record;
  }

  private toEvent({ event: { schemaVersion, ...event } }: Extract<Entry, { event: unknown }>): RecordedEvent {
    const problem = findProblem(event.stream, event) ?? this.order.follow(event);
    if (problem) throw new BadLine(problem);
    try {
      const data = upcast(event.type, schemaVersion, event.data);
      return { ...event, data, position: toPosition(++this.seen.events) };
    } catch (error) {
      throw new BadLine(`${(error as Error).message}. Upgrade Candor`);
    }
  }

  private end({ events, rows }: { events: number; rows: number }): null {
    const [problem] = this.order.finish();
    if (problem) throw new BadLine(problem);
    if (events !== this.seen.events || rows !== this.seen.rows) {
      throw new BadLine(
        `it counts ${events} events and ${rows} rows, but ${this.seen.events} and ${this.seen.rows} came`,
      );
    }
    this.ended = true;
    return null;
  }
}

/** Streams an export. Events come upcast, and numbered from 1. The first fault is thrown with its line number. */
export async function* readArchive({ path, name }: ArchiveFile): AsyncGenerator<ArchiveItem> {
  const checker = new LineChecker();
  let [lines, lastWithText] = [0, 1];
  try {
    for await (const line of readLines(path)) {
      lines++;
      if (line.trim() === '') continue;
      lastWithText = lines;
      const item = checker.read(line);
      if (item) yield item;
    }
    checker.finish();
  } catch (error) {
    if (!(error instanceof BadLine || error instanceof UnreadableBytes)) throw error;
    const number = error instanceof BadLine ? lastWithText : lines + 1;
    throw new CandorError('BAD_USER_INPUT', `${name}, line ${number}: ${error.message}`);
  }
}

export async function* readEvents(file: ArchiveFile): AsyncGenerator<RecordedEvent> {
  for await (const item of readArchive(file)) if ('event' in item) yield item.event;
}

export interface ArchiveSummary {
  header: Header;
  events: number;
  /** Events that were damaged already in the store that they came from. */
  problems: Problem[];
  tables: Map<string, { rows: number; columns: string[] }>;
}

/** Reads the whole export, so that nothing is done with a bad one. */
export async function checkArchive(
  file: ArchiveFile,
  onProgress?: (events: number) => void,
): Promise<ArchiveSummary> {
  let header: Header | undefined;
  let events = 0;
  const problems: Problem[] = [];
  const tables: ArchiveSummary['tables'] = new Map();
  for await (const item of readArchive(file)) {
    if ('header' in item) header = item.header;
    else if ('event' in item) {
      events++;
      problems.push(...damageIn(item.event));
      onProgress?.(events);
    } else {
      const table = tables.get(item.table) ?? { rows: 0, columns: Object.keys(item.row) };
      table.rows++;
      tables.set(item.table, table);
    }
  }
  if (!header) throw new Error('An export was read without its header');
  return { header, events, problems, tables };
}
