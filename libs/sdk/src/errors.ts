import type { ErrorCode } from '#domain/errors';

/** The server answered, and refused. */
export class CandorApiError extends Error {
  override readonly name = 'CandorApiError';
  /** `INTERNAL` for a fault in the server. */
  readonly code: ErrorCode | 'INTERNAL';
  /** Narrows the code where one code has several causes, such as `FENCED`. */
  readonly reason: string | undefined;
  /** The input field at fault. */
  readonly field: string | undefined;

  constructor(
    message: string,
    details: { code: ErrorCode | 'INTERNAL'; reason?: string | undefined; field?: string | undefined },
  ) {
    super(message);
    this.code = details.code;
    this.reason = details.reason;
    this.field = details.field;
  }
}

/** No answer came from a Candor server. A mutation may or may not have been carried out. */
export class CandorUnreachableError extends Error {
  override readonly name = 'CandorUnreachableError';

  constructor(
    readonly url: string,
    /** Such as "the connection was refused". */
    readonly problem: string,
    options?: ErrorOptions,
  ) {
    super(`cannot reach Candor at ${url}: ${problem}`, options);
  }
}

/** Whether the same request may succeed later, as it does after a server restart. */
export function isTransient(error: unknown): boolean {
  if (error instanceof CandorUnreachableError) return true;
  if (!(error instanceof CandorApiError)) return false;
  return error.code === 'UNAVAILABLE' || error.code === 'INTERNAL' || error.reason === 'RATE';
}
