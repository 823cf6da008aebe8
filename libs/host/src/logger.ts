import { type DestinationStream, type Logger, pino } from 'pino';
import { printable } from '#domain/text/printable';
import { choiceSetting, type Env } from './settings-readers.js';

export type { Logger };

const LEVELS = ['trace', 'debug', 'info', 'warn', 'error', 'fatal', 'silent'] as const;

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
  const format = choiceSetting(env, 'CANDOR_LOG_FORMAT', ['json', 'text'], output.isTTY ? 'text' : 'json');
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
      level: choiceSetting(env, 'CANDOR_LOG_LEVEL', LEVELS, 'info'),
      base: null,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (level) => ({ level }) },
      serializers: { err: describeError, error: describeError },
    },
    { write },
  );
}
