import { type DestinationStream, type LogFn, pino } from 'pino';
import { printable } from '#domain/text/printable';
import type { Env } from './readers.js';
import { SETTINGS } from './schema.js';

/** The part of pino that is used. It is a class so that NestJS can inject it. */
export abstract class Logger {
  abstract debug: LogFn;
  abstract info: LogFn;
  abstract warn: LogFn;
  abstract error: LogFn;
  abstract isLevelEnabled(level: string): boolean;
  abstract child(fields: object): Logger;
}

/** Candor's own tokens, JSON Web Tokens, bearer credentials, and the passwords in URLs. */
const CREDENTIAL =
  /candor_[\w-]{43}|\beyJ[\w-]+\.[\w-]+\.[\w-]*|(?<=Bearer )[\w.~+/=-]{8,}|(?<=:\/\/[^\s"\\:/@]{0,64}:)[^\s"\\/@]+(?=@)/g;

/** Only these parts: drivers hang queries, their values and whole connections on their errors. */
function describeError(error: unknown, depth = 0): unknown {
  if (!(error instanceof Error)) return error;
  const { name, message, stack, code, cause } = error as Error & { code?: unknown };
  return { type: name, message, code, stack, cause: depth < 3 ? describeError(cause, depth + 1) : undefined };
}

function asText(line: string): string {
  const { time, level, msg, err, ...fields } = JSON.parse(line) as Record<string, string | undefined> & {
    err?: { message?: string };
  };
  const details = Object.entries({ ...fields, ...(err && { error: err.message }) }).map(
    ([key, value]) => `${key}=${JSON.stringify(value)}`,
  );
  return `${printable([time?.slice(11, 19), level?.padEnd(5), msg, ...details].join(' '))}\n`;
}

/** Logs to standard error: JSON lines, or text on a terminal. No credential survives, whoever logged it. */
export function createLogger(
  env: Env,
  output: DestinationStream & { isTTY?: boolean } = process.stderr,
): Logger {
  const format = SETTINGS.monitoring.logFormat.read(env) ?? (output.isTTY ? 'text' : 'json');
  const adminToken = JSON.stringify(env.CANDOR_ADMIN_TOKEN?.trim() ?? '').slice(1, -1);
  const write = (line: string): void => {
    const safe = (adminToken ? line.replaceAll(adminToken, '[redacted]') : line).replace(
      CREDENTIAL,
      '[redacted]',
    );
    output.write(format === 'text' ? asText(safe) : safe);
  };
  return pino(
    {
      level: SETTINGS.monitoring.logLevel.read(env),
      base: null,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (level) => ({ level }) },
      serializers: { err: describeError, error: describeError },
    },
    { write },
  );
}
