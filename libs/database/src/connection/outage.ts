import { CandorError } from '#domain/errors';

/** Connection lost, shutdown, no connection slots, read-only after a failover, and the timeouts that we set. */
const OUTAGE_SQLSTATE = /^(08...|57P0.|57014|53[13]00|25006|25P03|55P03)$/;
/** The driver gives these no code. */
const OUTAGE_MESSAGE =
  /Connection terminated|timeout expired|timeout exceeded|read timeout|not queryable|after calling end on the pool|Driver not Connected|runner already released/i;

interface DriverError {
  code?: string;
  syscall?: string;
  message?: string;
  driverError?: unknown;
}

export function isOutage(error: unknown): boolean {
  const { code = '', syscall, message = '', driverError } = (error ?? {}) as DriverError;
  if (driverError) return isOutage(driverError);
  if (code === '') return OUTAGE_MESSAGE.test(message);
  return syscall !== undefined || /^E[A-Z_]{5,}$/.test(code) || OUTAGE_SQLSTATE.test(code);
}

/** Callers see no host or user name; the cause keeps them for the logs. */
export function unavailable(cause: unknown): CandorError {
  const error = new CandorError('UNAVAILABLE', 'The database is not answering. Try again shortly.', {
    reason: 'DATABASE_UNAVAILABLE',
  });
  error.cause = cause;
  return error;
}
