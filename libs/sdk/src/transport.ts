import type { ErrorCode } from '#domain/errors';
import { CandorApiError, CandorUnreachableError } from './errors.js';

export interface FetchRequest {
  method: 'POST';
  headers: Record<string, string>;
  body: string;
  redirect: 'manual';
  signal: AbortSignal;
}

export interface FetchResponse {
  status: number;
  text(): Promise<string>;
}

/** The part of the standard `fetch` that the client uses. */
export type Fetch = (url: string, request: FetchRequest) => Promise<FetchResponse>;

export interface GraphqlError {
  message: string;
  extensions?: { code?: string; reason?: string; field?: string } | undefined;
}

interface GraphqlAnswer {
  data?: unknown;
  errors?: GraphqlError[];
}

const ERROR_CODES: ErrorCode[] = [
  'UNAUTHENTICATED',
  'FORBIDDEN',
  'BAD_USER_INPUT',
  'NOT_FOUND',
  'CONFLICT',
  'UNAVAILABLE',
  'LIMIT_EXCEEDED',
];

const CODE_OF_STATUS: Record<number, ErrorCode> = {
  401: 'UNAUTHENTICATED',
  403: 'FORBIDDEN',
  413: 'LIMIT_EXCEEDED',
  429: 'LIMIT_EXCEEDED',
};

const NETWORK_PROBLEMS: Record<string, string> = {
  ECONNREFUSED: 'the connection was refused',
  ECONNRESET: 'the connection was reset',
  UND_ERR_SOCKET: 'the connection was closed',
  ENOTFOUND: 'the host name is not known',
  EAI_AGAIN: 'the host name could not be looked up',
  ETIMEDOUT: 'the connection timed out',
  EPROTO: 'it does not speak TLS',
};

export function apiError({ message, extensions = {} }: GraphqlError, status = 200): CandorApiError {
  const code = ERROR_CODES.find((known) => known === extensions.code) ?? CODE_OF_STATUS[status];
  return new CandorApiError(message, {
    code: code ?? (status === 400 ? 'BAD_USER_INPUT' : 'INTERNAL'),
    reason: extensions.reason ?? (status === 429 ? 'RATE' : undefined),
    field: extensions.field,
  });
}

/** `fetch` hides the useful part of a failure in a chain of causes. */
export function networkProblem(error: unknown): string {
  const { code, cause, message } = error as { code?: string; cause?: unknown; message?: string };
  return NETWORK_PROBLEMS[code ?? ''] ?? (cause ? networkProblem(cause) : message || 'the connection failed');
}

/** The `data` of a GraphQL answer. Throws for any error in it, so that a caller never acts on half an answer. */
export function readAnswer(url: string, status: number, body: string): unknown {
  const answer = parseAnswer(body);
  const first = answer.errors?.[0];
  if (typeof first?.message === 'string') throw apiError(first, status);
  if (status === 200 && answer.data) return answer.data;
  if (status in CODE_OF_STATUS) throw apiError({ message: `${url} answered HTTP ${status}` }, status);
  const redirected = status >= 300 && status < 400;
  throw new CandorUnreachableError(
    url,
    redirected
      ? `it redirects elsewhere (HTTP ${status})`
      : `it answered HTTP ${status}, and not with GraphQL`,
  );
}

function parseAnswer(body: string): GraphqlAnswer {
  try {
    return (JSON.parse(body) as GraphqlAnswer | null) ?? {};
  } catch {
    return {};
  }
}
