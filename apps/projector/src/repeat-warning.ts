import type { Logger } from '#config/logger';
import { MINUTE_MS } from '#domain/time';

/** For a loop that fails at every turn: it logs an error when that is new, and then once a minute. */
export function repeatWarning(logger: Logger, message: string, fields: object = {}): (err: unknown) => void {
  let last = { text: '', at: 0 };
  return (err) => {
    if (String(err) === last.text && performance.now() - last.at < MINUTE_MS) return;
    last = { text: String(err), at: performance.now() };
    logger.warn({ err, ...fields }, message);
  };
}
