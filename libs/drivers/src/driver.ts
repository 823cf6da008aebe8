import { isUtf8 } from 'node:buffer';
import { hash } from 'node:crypto';
import { parse, YAMLError } from 'yaml';
import { z } from 'zod';
import {
  DEADLINE_NAMES,
  isCount,
  parseDeadline,
  type DeadlineName,
  type Deadlines,
} from '#domain/catalogue/deadlines';
import { MAX_BACKUP_AGE_MS } from '#domain/drivers/backup';
import { CandorError, usageError } from '#domain/errors';
import { isSlug } from '#domain/identifiers';
import { printable, truncate } from '#domain/text/printable';
import { parseDuration } from '#domain/time';
import { decodeText } from '#kubernetes/input/decode-text';
import { placeOf } from '#kubernetes/input/limits';
import { ParameterSchema } from './parameter-schema.js';

export const DRIVER_FILE = 'driver.yaml';
export const SCHEMA_FILE = 'parameters.schema.json';
export const CHART_FOLDER = 'chart';

export const MAX_DRIVER_BYTES = 4 * 2 ** 20;
export const MAX_DRIVER_FILES = 1000;
const MAX_DESCRIPTOR_CHARACTERS = 65_536;

/** The bytes of each file in base64, by its path. */
export type DriverFiles = Record<string, string>;

export interface Driver {
  name: string;
  version: string;
  description: string;
  /** Each is a version, or the start of one followed by `*`. */
  appVersions: string[];
  keepBackupsMs: number;
  deadlines: Partial<Deadlines>;
  parameters: ParameterSchema;
  digest: string;
  files: DriverFiles;
}

export const VERSION_TEXT = /^\w[\w.+-]{0,62}$/;
const CHART_PATH = /^chart(\/(?!\.\.?(\/|$))[^/\\\p{Cc}]{1,128}){1,10}$/u;
const TEXT_FILE = /\.(ya?ml|json|tpl|txt)$/;

const DESCRIPTOR = z.strictObject({
  name: z.string().refine(isSlug, 'must be lower-case letters, digits and inner hyphens'),
  version: z.string().regex(VERSION_TEXT, 'must be a version, such as 1.4.0'),
  description: z.string().max(500).default(''),
  appVersions: z
    .array(z.string().regex(/^[\w.+-]{0,63}[\w*]$/, 'must be a version, such as 2.1.0 or 2.*'))
    .min(1)
    .max(100),
  keepBackups: z
    .string()
    .default('30d')
    .transform((text) => parseDuration(text) ?? 0)
    .refine((ms) => ms > 0 && ms <= MAX_BACKUP_AGE_MS, 'must be a duration of up to 3650d, such as 30d'),
  deadlines: z.partialRecord(z.enum(DEADLINE_NAMES), z.string()).default({}),
});

export const badDriver = (path: string, problem: string): CandorError =>
  new CandorError('BAD_USER_INPUT', `${path}: ${problem}`, { field: 'files', reason: 'INVALID_DRIVER' });

/** It renders nothing: `checkDriver` does that. */
export function parseDriver(given: DriverFiles): Driver {
  const paths = Object.keys(given).sort();
  if (paths.length > MAX_DRIVER_FILES || Object.values(given).join('').length * 0.75 > MAX_DRIVER_BYTES)
    throw driverTooLarge();
  const stray = paths.find(
    (path) =>
      (![DRIVER_FILE, SCHEMA_FILE].includes(path) && !CHART_PATH.test(path)) ||
      paths.some((other) => other.startsWith(`${path}/`)),
  );
  if (stray !== undefined)
    throw badDriver(JSON.stringify(stray.slice(0, 200)), 'is not a file that a driver can have');
  const files = Object.fromEntries(paths.map((path) => [path, normalized(path, given[path] ?? '')]));
  const textOf = (path: string): string => {
    if (files[path] === undefined) throw badDriver(path, 'is missing');
    return Buffer.from(files[path], 'base64').toString();
  };
  const { keepBackups, deadlines, ...descriptor } = parseDescriptor(textOf(DRIVER_FILE));
  textOf(`${CHART_FOLDER}/Chart.yaml`);
  return {
    ...descriptor,
    keepBackupsMs: keepBackups,
    deadlines: parseDriverDeadlines(deadlines),
    parameters: parseSchema(textOf(SCHEMA_FILE)),
    digest: `sha256:${hash('sha256', JSON.stringify(files))}`,
    files,
  };
}

export function driverTooLarge(): CandorError {
  const message = `A driver may have ${MAX_DRIVER_FILES} files, and ${MAX_DRIVER_BYTES / 2 ** 20} MiB in all`;
  return new CandorError('LIMIT_EXCEEDED', message, { field: 'files', reason: 'DRIVER_SIZE' });
}

export function requireAppVersion({ name, version, appVersions }: Driver, appVersion: string): void {
  const supports = (pattern: string): boolean =>
    pattern.endsWith('*') ? appVersion.startsWith(pattern.slice(0, -1)) : appVersion === pattern;
  if (VERSION_TEXT.test(appVersion) && appVersions.some(supports)) return;
  throw new CandorError(
    'BAD_USER_INPUT',
    `appVersion: ${name}@${version} supports ${appVersions.join(', ')}, and not ${JSON.stringify(appVersion.slice(0, 80))}`,
    { field: 'appVersion', reason: 'UNSUPPORTED_VERSION' },
  );
}

/** So that a checkout on Windows has the same digest, and renders the same. */
function normalized(path: string, base64: string): string {
  const bytes = Buffer.from(base64, 'base64');
  if (!TEXT_FILE.test(path) && (!isUtf8(bytes) || bytes.includes(0))) return bytes.toString('base64');
  try {
    const text = decodeText(bytes);
    if (!isUtf8(bytes) && text.includes('\uFFFD')) throw usageError('it is not UTF-8. Save it as UTF-8');
    return Buffer.from(text).toString('base64');
  } catch (error) {
    throw error instanceof CandorError ? badDriver(path, error.message) : error;
  }
}

function parseDescriptor(text: string): z.infer<typeof DESCRIPTOR> {
  if (text.length > MAX_DESCRIPTOR_CHARACTERS) throw badDriver(DRIVER_FILE, 'is longer than 64 KiB');
  let value: unknown;
  try {
    // Every scalar stays text, or the version 1.10 would read as 1.1.
    value = parse(text, { schema: 'failsafe', logLevel: 'error' });
  } catch (error) {
    const place = error instanceof YAMLError ? ` at ${placeOf(text, error.pos[0])}` : '';
    throw badDriver(DRIVER_FILE, `is not valid YAML${place}`);
  }
  const { data, error } = DESCRIPTOR.safeParse(value);
  if (data) return data;
  const [{ path = [], message = '' } = {}] = error.issues;
  throw badDriver(DRIVER_FILE, [path.join('.'), message].filter(Boolean).join(': '));
}

function parseDriverDeadlines(given: Partial<Record<DeadlineName, string>>): Partial<Deadlines> {
  const entries = (Object.entries(given) as [DeadlineName, string][]).map(([name, text]) => {
    const value = parseDeadline(name, text);
    if (value === null)
      throw badDriver(
        DRIVER_FILE,
        `deadlines.${name}: must be ${isCount(name) ? 'a count' : 'a duration, such as 1h'}`,
      );
    return [name, value] as const;
  });
  return Object.fromEntries(entries);
}

function parseSchema(text: string): ParameterSchema {
  try {
    return new ParameterSchema(JSON.parse(text));
  } catch (error) {
    throw badDriver(SCHEMA_FILE, truncate(printable((error as Error).message), 500));
  }
}
