import type { FastifyReply } from 'fastify';
import type { CodedError } from './errors.js';

const STATUS_BY_CODE: Record<CodedError['extensions']['code'], number> = {
  BAD_USER_INPUT: 400,
  LIMIT_EXCEEDED: 400,
  UNAUTHENTICATED: 401,
  FORBIDDEN: 403,
  NOT_FOUND: 404,
  CONFLICT: 409,
  INTERNAL_SERVER_ERROR: 500,
  UNAVAILABLE: 503,
};
const STATUS_BY_REASON: Record<string, number> = { BODY_SIZE: 413, RATE: 429 };

/** For a request of which nothing ran. The body has the shape of any GraphQL error. */
export function sendRefusal(reply: FastifyReply, errors: CodedError[]): void {
  const { code = 'INTERNAL_SERVER_ERROR', reason = '' } = errors[0]?.extensions ?? {};
  const status = STATUS_BY_REASON[reason] ?? STATUS_BY_CODE[code];
  if (status === 401) reply.header('www-authenticate', 'Bearer');
  if (status === 429 || status === 503) reply.header('retry-after', '1');
  reply.code(status).send({ errors });
}
