import { z } from 'zod';
import type { DiagnosticsBundle } from '#diagnostics/bundle';
import type { DiagnosticsRow } from '#diagnostics/diagnostics.entity';
import { badInput, CandorError } from '#domain/errors';
import { listOf } from '#domain/first-fault';
import { printable, truncate } from '#domain/text/printable';
import type { DiagnosticsResultInput } from '../graphql/schema.generated.js';

const MAX_ERROR_CHARS = 2000;
const LATEST_INSTANT = Date.UTC(9999, 0);

/** Stripped here as well as in the agent, so that no reader of the API has to trust an agent with its terminal. */
const text = z.string().transform(printable);
const optionalText = text.nullable().default(null);
const count = z.int32().min(0);

const container = z.object({
  name: text,
  init: z.boolean(),
  ready: z.boolean(),
  restarts: count,
  state: text,
  reason: optionalText,
  exitCode: z.int32().nullable().default(null),
  message: optionalText,
  log: listOf(text),
  previousLog: listOf(text),
  logError: optionalText,
});

const pod = z.object({
  name: text,
  phase: text,
  ready: z.boolean(),
  node: optionalText,
  message: optionalText,
  containers: listOf(container),
});

const instant = z.union([
  z.int().min(0).max(LATEST_INSTANT),
  z.iso.datetime({ offset: true }).transform(Date.parse),
]);
const event = z.object({
  at: instant.nullable().default(null),
  type: text,
  reason: text,
  object: text,
  message: text,
  count,
});

const bundleSchema: z.ZodType<DiagnosticsBundle> = z.object({
  pods: listOf(pod),
  podsOmitted: count,
  events: listOf(event),
  truncated: z.boolean(),
  notes: listOf(text).default([]),
});

export type DiagnosticsResult = Pick<DiagnosticsRow, 'bundle' | 'error'> & { state: 'COMPLETED' | 'FAILED' };

export function parseResult({ bundle, error }: DiagnosticsResultInput, maxBytes: number): DiagnosticsResult {
  if ((bundle == null) === (error == null)) throw badInput('input', 'give either bundle or error');
  if (error != null)
    return { state: 'FAILED', bundle: null, error: truncate(printable(error), MAX_ERROR_CHARS) };

  const bytes = Buffer.byteLength(JSON.stringify(bundle));
  if (bytes > maxBytes) {
    throw new CandorError('LIMIT_EXCEEDED', `bundle: ${bytes} bytes is over the limit of ${maxBytes}`, {
      field: 'bundle',
    });
  }
  const parsed = bundleSchema.safeParse(bundle);
  if (parsed.success) return { state: 'COMPLETED', bundle: parsed.data, error: null };
  const [issue] = parsed.error.issues;
  throw badInput(['bundle', ...(issue?.path ?? [])].join('.'), issue?.message ?? 'is not a bundle');
}
