import { GraphQLError, type GraphQLFormattedError } from 'graphql';
import type { Logger } from '#config/logger';
import { CandorError, type ErrorCode } from '#domain/errors';

export interface CodedError extends GraphQLFormattedError {
  extensions: {
    code: ErrorCode | 'INTERNAL_SERVER_ERROR';
    correlationId: string;
    field?: string;
    reason?: string;
  };
}

/** GraphQL's own messages repeat the value that they refuse, which can be megabytes long. */
const MAX_MESSAGE_CHARACTERS = 600;
const MAX_ERRORS = 20;

/** What GraphQL found wrong with a request, before any of it ran. */
export class InvalidRequest extends AggregateError {
  declare readonly errors: GraphQLError[];
}

/** What the caller is told. A fault's text goes only to the log, under the correlation id that the caller gets. */
export function presentErrors(
  thrown: readonly unknown[],
  correlationId: string,
  logger: Logger,
): CodedError[] {
  return thrown.slice(0, MAX_ERRORS).flatMap((error): CodedError[] => {
    const { locations, path }: Partial<GraphQLError> = error instanceof GraphQLError ? error : {};
    const cause = causeOf(error);
    if (cause instanceof InvalidRequest) {
      return cause.errors.slice(0, MAX_ERRORS).map(({ message, locations }) => ({
        message: shorten(message),
        locations,
        extensions: { code: 'BAD_USER_INPUT', correlationId },
      }));
    }
    if (cause instanceof CandorError) {
      const extensions = { code: cause.code, ...cause.details, correlationId };
      return [{ message: shorten(cause.message), locations, path, extensions }];
    }
    logger.error({ err: cause, path, correlationId }, 'A request failed');
    const message = `The server failed. Its log has the cause, under ${correlationId}`;
    return [{ message, locations, path, extensions: { code: 'INTERNAL_SERVER_ERROR', correlationId } }];
  });
}

function causeOf(error: unknown): unknown {
  if (error instanceof GraphQLError && error.originalError) return causeOf(error.originalError);
  // Node's waits reject with an AbortError, whose cause is the reason that the signal was given.
  if (error instanceof Error && error.name === 'AbortError' && error.cause) return error.cause;
  return error;
}

/** Keeps both ends: the start names the variable, and the end says what is wrong with it. */
function shorten(message: string): string {
  if (message.length <= MAX_MESSAGE_CHARACTERS) return message;
  const half = MAX_MESSAGE_CHARACTERS / 2;
  return `${message.slice(0, half)} … ${message.slice(-half)}`.toWellFormed();
}
