export type ErrorCode =
  | 'UNAUTHENTICATED'
  | 'FORBIDDEN'
  | 'BAD_USER_INPUT'
  | 'NOT_FOUND'
  | 'CONFLICT'
  | 'UNAVAILABLE'
  | 'LIMIT_EXCEEDED';

/** A refusal whose message is meant for the caller. Any other error is a fault, and its text stays in the logs. */
export class CandorError extends Error {
  override readonly name = 'CandorError';

  constructor(
    readonly code: ErrorCode,
    message: string,
    /** Joins `code` in the GraphQL error's extensions. */
    readonly details: { field?: string; reason?: string } = {},
  ) {
    super(message);
  }
}

export function badInput(field: string, problem: string): CandorError {
  return new CandorError('BAD_USER_INPUT', `${field}: ${problem}`, { field });
}

export function usageError(message: string): CandorError {
  return new CandorError('BAD_USER_INPUT', message);
}
