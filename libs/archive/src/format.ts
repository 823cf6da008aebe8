import { createHash } from 'node:crypto';
import { z } from 'zod';
import type { RecordedEvent } from '#domain/events/envelope';
import { currentSchemaVersion } from '#events/codec/upcasters';

export const FORMAT = 'candor-log';
export const FORMAT_VERSION = 1;

const SUM_HEX_DIGITS = 16;
const count = z.int().nonnegative();

export const headerSchema = z.object({
  format: z.literal(FORMAT),
  formatVersion: z.int().positive(),
  candorVersion: z.string(),
  /** Of the rules that told the exported history. */
  rulesVersion: z.int().nonnegative(),
  exportedAt: z.iso.datetime(),
  /** The operational tables that were not exported. */
  leftOut: z.array(z.string()),
});

/** It has no position: the order of the lines is the order of the log. */
const eventSchema = z.object({
  stream: z.string(),
  version: z.int().positive(),
  id: z.string(),
  type: z.string(),
  schemaVersion: z.int().positive(),
  recordedAt: z.int(),
  occurredAt: z.int(),
  actor: z.object({
    kind: z.enum(['USER', 'WORKER', 'AGENT', 'SWEEPER', 'SYSTEM']),
    name: z.string(),
    onBehalfOf: z.string().optional(),
  }),
  correlationId: z.string(),
  endsDecision: z.boolean(),
  data: z.unknown(),
});

export const entrySchemas = {
  event: z.object({ event: eventSchema }),
  table: z.object({
    table: z.string(),
    row: z.record(z.string(), z.unknown()),
    /** Set on history that the same rules would fold again, and that only other rules need to be given. */
    derived: z.literal(true).optional(),
  }),
  end: z.object({ end: z.object({ events: count, rows: count }) }),
};

export type Header = z.infer<typeof headerSchema>;
export type RowEntry = z.infer<typeof entrySchemas.table>;
export type Entry = z.infer<(typeof entrySchemas)[keyof typeof entrySchemas]>;

export function eventEntry(event: RecordedEvent): Entry {
  const { stream, version, id, type, position, data, ...metadata } = event;
  return {
    event: { stream, version, id, type, schemaVersion: currentSchemaVersion(type), ...metadata, data },
  };
}

/** Each line's sum covers the line before it, so that an edit or a move shows where it happened. */
export function chainSum(previous: string, json: string): string {
  return createHash('sha256').update(previous).update(json).digest('hex').slice(0, SUM_HEX_DIGITS);
}

/** Numbers and signs the lines of one file. */
export class LineWriter {
  private number = 0;
  private sum = '';

  line(content: Header | Entry): string {
    const json = JSON.stringify({ n: ++this.number, ...content });
    this.sum = chainSum(this.sum, json);
    return `${json.slice(0, -1)},"sum":"${this.sum}"}\n`;
  }
}
