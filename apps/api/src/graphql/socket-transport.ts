import { randomUUID } from 'node:crypto';
import type { IncomingMessage, Server } from 'node:http';
import { CloseCode, handleProtocols, makeServer } from 'graphql-ws';
import { type WebSocket, WebSocketServer } from 'ws';
import { SECOND_MS } from '#domain/time';
import { type CodedError, presentErrors } from '#host/http/errors';
import { countJsonValues } from '../limits/count-json-values.js';
import { MAX_SOCKET_MESSAGE_BYTES } from '../limits/limits.js';
import { PARSED_BYTES } from '../limits/memory-shares.js';
import { OpenLimiter } from '../limits/quotas.js';
import { type Endpoint, GRAPHQL_PATH } from './endpoint.js';
import { SocketOperations } from './socket-operations.js';
import { pacedSender } from './socket-sender.js';

const INIT_TIMEOUT_MS = 10 * SECOND_MS;
/** Often enough for proxies that close a quiet connection after a minute. */
const PING_EVERY_MS = 25 * SECOND_MS;
const CLOSE_TIMEOUT_MS = 2 * SECOND_MS;
const MAX_CLOSE_REASON_CHARACTERS = 120;
const GOING_AWAY = 1001;
const TRY_AGAIN_LATER = 1013;

interface Places {
  sockets: OpenLimiter;
  subscriptions: OpenLimiter;
}

/**
 * Serves graphql-ws at `/graphql`, and returns how to stop. Mercurius' own socket server is not used:
 * it neither validates a subscription nor tells a resolver that its client has left.
 */
export function serveGraphqlOverSockets(server: Server, endpoint: Endpoint): () => void {
  const most = endpoint.limits.subscriptionsPerToken;
  const places = {
    sockets: new OpenLimiter(most, 'sockets'),
    subscriptions: new OpenLimiter(most, 'subscriptions'),
  };
  const sockets = new WebSocketServer({
    noServer: true,
    path: GRAPHQL_PATH,
    maxPayload: MAX_SOCKET_MESSAGE_BYTES,
    handleProtocols,
  });
  server.on('upgrade', (request, stream, head) => {
    sockets.handleUpgrade(request, stream, head, (socket) =>
      new ClientSocket(socket, request, endpoint, places).open(),
    );
  });
  return () => {
    sockets.close();
    for (const socket of sockets.clients)
      hangUp(socket, GOING_AWAY, 'UNAVAILABLE: The server is shutting down');
  };
}

class ClientSocket {
  private readonly correlationId = randomUUID();
  private readonly operations: SocketOperations;

  constructor(
    private readonly socket: WebSocket,
    private readonly request: IncomingMessage,
    private readonly endpoint: Endpoint,
    private readonly places: Places,
  ) {
    this.operations = new SocketOperations(endpoint, places.subscriptions);
  }

  open(): void {
    const { socket, endpoint, correlationId } = this;
    const send = pacedSender(socket, endpoint.limits.slowSubscriberMs, () => this.dropAsSlow());
    const closed = makeServer({
      ...this.operations.hooks,
      connectionInitWaitTimeout: INIT_TIMEOUT_MS,
      onConnect: ({ connectionParams }) => this.signIn(connectionParams ?? {}),
    }).opened(
      {
        protocol: socket.protocol,
        send,
        // By default a pong repeats the ping's payload, which anyone could use to fill the buffer.
        onPing: () => send(JSON.stringify({ type: 'pong' })),
        close: (code, reason) => hangUp(socket, code, reason),
        onMessage: (handle) =>
          socket.on('message', (data: Buffer) => {
            this.receive(data, handle).catch((error: unknown) => this.fail(error));
          }),
      },
      undefined,
    );
    socket.on('error', (err) => endpoint.logger.debug({ err, correlationId }, 'A socket failed'));
    socket.once('close', (code, reason) => {
      this.operations.finishAll();
      closed(code, reason.toString()).catch((error: unknown) => this.fail(error));
    });
    keepAlive(socket);
  }

  /** `handle` ends with the operation that the message starts, which keeps the parsed message until then. */
  private async receive(data: Buffer, handle: (text: string) => Promise<void>): Promise<void> {
    const { socket, endpoint } = this;
    const { identity } = this.operations;
    if (socket.readyState !== socket.OPEN) return;
    if (!identity) return handle(data.toString());
    const memory = endpoint.memory.claim(identity);
    try {
      memory.add(data.length + countJsonValues(data) * PARSED_BYTES);
      await endpoint.loop.waitForTurn(identity.id);
      await handle(data.toString());
    } finally {
      memory.release();
    }
  }

  private async signIn(params: Record<string, unknown>): Promise<boolean> {
    const { socket, endpoint } = this;
    const given = params.authorization ?? params.Authorization;
    try {
      const authorization = typeof given === 'string' ? given : this.request.headers.authorization;
      const identity = await endpoint.authenticator.authenticate(authorization);
      if (socket.readyState !== socket.OPEN) return false;
      socket.once('close', this.places.sockets.take(identity.id));
      this.operations.identity = identity;
      socket.once(
        'close',
        endpoint.sessions.hold(identity, (why) => this.fail(why)),
      );
      return true;
    } catch (error) {
      this.fail(error);
      return false;
    }
  }

  private fail(error: unknown): void {
    const { correlationId, endpoint, operations } = this;
    const errors = presentErrors([error], correlationId, endpoint.logger);
    const exchange = {
      correlationId,
      identity: operations.identity,
      field: 'socket',
      startedAtMs: performance.now(),
    };
    endpoint.traffic.record(exchange, errors);
    // Closing comes first, so that the client cannot take its subscriptions for complete.
    for (const each of errors)
      hangUp(this.socket, closeCodeOf(each), `${each.extensions.code}: ${each.message}`);
    operations.finishAll();
  }

  private dropAsSlow(): void {
    const { correlationId, endpoint, operations } = this;
    endpoint.logger.warn({ correlationId, caller: operations.identity?.name }, 'Dropped a slow subscriber');
    endpoint.traffic.slowSubscribers.inc();
    hangUp(this.socket, TRY_AGAIN_LATER, 'LIMIT_EXCEEDED: This socket reads too slowly');
    operations.finishAll();
  }
}

function closeCodeOf({ extensions: { code, reason } }: CodedError): number {
  if (code === 'UNAUTHENTICATED' || code === 'FORBIDDEN') return CloseCode.Forbidden;
  if (code === 'INTERNAL_SERVER_ERROR') return CloseCode.InternalServerError;
  return reason === 'SHUTTING_DOWN' ? GOING_AWAY : TRY_AGAIN_LATER;
}

/** A close frame holds 123 bytes of reason, and a client that does not answer it is cut off. */
function hangUp(socket: WebSocket, code?: number, reason = ''): void {
  if (socket.readyState !== socket.OPEN) return;
  socket.close(code, reason.replace(/[^ -~]/g, '?').slice(0, MAX_CLOSE_REASON_CHARACTERS));
  setTimeout(() => socket.terminate(), CLOSE_TIMEOUT_MS).unref();
}

function keepAlive(socket: WebSocket): void {
  let answered = true;
  const timer = setInterval(() => {
    if (!answered) return socket.terminate();
    answered = false;
    socket.ping();
  }, PING_EVERY_MS).unref();
  socket.on('pong', () => (answered = true));
  socket.once('close', () => clearInterval(timer));
}
