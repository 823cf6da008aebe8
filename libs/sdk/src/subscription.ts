import { type Client, createClient, type SubscribePayload } from 'graphql-ws/client';
import WebSocket from 'ws';
import { CandorApiError, CandorUnreachableError } from './errors.js';
import { apiError, type GraphqlError, networkProblem } from './transport.js';

const PING_INTERVAL_MS = 5000;
const ANSWER_TIMEOUT_MS = 10_000;
const REFUSAL_CLOSE_CODES = [4401, 4403];

interface SubscriptionRequest {
  url: string;
  headers: Record<string, string>;
  operation: SubscribePayload;
  signal: AbortSignal | undefined;
  onConnected: (() => void) | undefined;
}

export async function* openSubscription<Result>(request: SubscriptionRequest): AsyncGenerator<Result, void> {
  const { url, signal } = request;
  if (signal?.aborted) return;
  const { client, close } = connect(request);
  const results = client.iterate<Result>(request.operation);
  const stop = (): void => void results.return?.();
  signal?.addEventListener('abort', stop);
  try {
    for await (const { data, errors } of results) {
      if (errors?.[0]) throw apiError(errors[0]);
      if (data) yield data;
    }
  } catch (failure) {
    if (!signal?.aborted) throw subscriptionError(url, failure);
  } finally {
    signal?.removeEventListener('abort', stop);
    close();
  }
  if (!signal?.aborted) throw new CandorUnreachableError(url, 'the server ended the subscription');
}

function connect({ url, headers, onConnected }: SubscriptionRequest): { client: Client; close: () => void } {
  let socket: WebSocket | undefined;
  const keep = (opened: WebSocket): void => void (socket = opened);
  let pongTimer: NodeJS.Timeout | undefined;
  const client = createClient({
    url: `${url.replace(/^http/, 'ws')}/graphql`,
    connectionParams: headers,
    retryAttempts: 0,
    keepAlive: PING_INTERVAL_MS,
    connectionAckWaitTimeout: ANSWER_TIMEOUT_MS,
    webSocketImpl: class extends WebSocket {
      constructor(address: string, protocol: string) {
        super(address, protocol, { headers, handshakeTimeout: ANSWER_TIMEOUT_MS });
        keep(this);
      }
    },
    on: {
      // The subscribe message goes out only after this event's turn of the loop.
      connected: () => setImmediate(() => onConnected?.()),
      // A connection can die without closing, and must not then pass for a quiet one.
      ping: (received) => {
        if (!received) pongTimer = setTimeout(() => socket?.terminate(), ANSWER_TIMEOUT_MS);
      },
      pong: (received) => received && clearTimeout(pongTimer),
    },
  });
  const close = (): void => {
    clearTimeout(pongTimer);
    socket?.on('error', () => undefined).terminate();
  };
  return { client, close };
}

/** graphql-ws fails with a list of GraphQL errors, a close event or a socket's error event. */
function subscriptionError(url: string, failure: unknown): Error {
  if (failure instanceof CandorApiError) return failure;
  if (Array.isArray(failure)) return apiError(failure[0] as GraphqlError);
  const { code, reason, error } = failure as { code?: number; reason?: string; error?: unknown };
  const said = reason?.replace(/^[A-Z_]+: /, '');
  if (code !== undefined && REFUSAL_CLOSE_CODES.includes(code)) {
    return new CandorApiError(said || 'the server refused the token', { code: 'UNAUTHENTICATED' });
  }
  const problem = error ? networkProblem(error) : said || 'the connection was closed';
  return new CandorUnreachableError(url, problem, { cause: failure });
}
