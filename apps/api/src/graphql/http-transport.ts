import type { Readable } from 'node:stream';
import type { FastifyError, FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { OperationTypeNode, type ExecutionResult } from 'graphql';
import type { Identity } from '#access/identity';
import { shuttingDown } from '#access/refusals';
import { withShare } from '#database/connection/shares';
import { hasRole } from '#domain/access/principal';
import { badInput, CandorError } from '#domain/errors';
import { presentErrors, type CodedError } from '#host/http/errors';
import { sendRefusal } from '#host/http/refusal';
import { Caller } from '../access/caller.js';
import { limitExceeded } from '../limits/limits.js';
import type { MemoryClaim } from '../limits/memory-shares.js';
import { GRAPHQL_PATH, type Endpoint } from './endpoint.js';
import { parseRequestBody } from './request-body.js';
import type { Exchange } from './traffic.js';

const EXCHANGE = 'exchange';

/** Once its token is known. */
interface HttpExchange extends Exchange {
  identity: Identity;
  memory: MemoryClaim;
}

/** Serves `POST /graphql`. Mercurius runs the operations; its own routes would read a body before its token. */
export function serveGraphqlOverHttp(server: FastifyInstance, endpoint: Endpoint): void {
  server.register((scope, _options, done) => {
    scope.decorateRequest(EXCHANGE, null);
    scope.removeAllContentTypeParsers();
    scope.addContentTypeParser('application/json', { parseAs: 'buffer' }, (_request, body, parsed) =>
      parsed(null, body),
    );
    scope.addHook('onRequest', (request, reply) => identify(request, reply, endpoint));
    scope.addHook('preParsing', (request, _reply, body, next) => {
      claimAsItArrives(body, request.getDecorator<HttpExchange>(EXCHANGE).memory);
      next();
    });
    scope.setErrorHandler((error: FastifyError, request, reply) => refuse(error, request, reply, endpoint));
    scope.post(GRAPHQL_PATH, { bodyLimit: endpoint.limits.bodyBytes }, (request, reply) =>
      answer(request, reply, endpoint),
    );
    scope.get(GRAPHQL_PATH, () => {
      throw badInput('method', 'send operations by POST, and subscriptions over graphql-ws');
    });
    done();
  });
}

async function identify(
  request: FastifyRequest,
  reply: FastifyReply,
  { authenticator, sessions, rate, memory, largeReports }: Endpoint,
): Promise<void> {
  const exchange: Exchange & Partial<HttpExchange> = {
    correlationId: request.id,
    startedAtMs: performance.now(),
  };
  request.setDecorator(EXCHANGE, exchange);
  if (sessions.closing) throw shuttingDown();
  exchange.identity = await authenticator.authenticate(request.headers.authorization);
  rate.spend(exchange.identity.id);
  if (hasRole(exchange.identity, 'AGENT'))
    await largeReports.waitForTurn(Number(request.headers['content-length']), reply.raw);
  exchange.memory = memory.claim(exchange.identity);
}

function claimAsItArrives(body: Readable, memory: MemoryClaim): void {
  body.on('data', (chunk: Buffer) => {
    // Fastify listens for errors for as long as it keeps what arrives. After a refusal, the rest is dropped.
    if (body.listenerCount('error') === 0) return;
    try {
      memory.add(chunk.length);
    } catch (error) {
      body.emit('error', error);
    }
  });
}

async function answer(request: FastifyRequest, reply: FastifyReply, endpoint: Endpoint): Promise<object> {
  const exchange = request.getDecorator<HttpExchange>(EXCHANGE);
  await endpoint.loop.waitForTurn(exchange.identity.id);
  const result = await execute(request, reply, endpoint);
  const errors = result.errors && presentErrors(result.errors, request.id, endpoint.logger);
  finish(exchange, errors, reply, endpoint);
  return { data: result.data ?? null, errors };
}

function execute(request: FastifyRequest, reply: FastifyReply, endpoint: Endpoint): Promise<ExecutionResult> {
  const exchange = request.getDecorator<HttpExchange>(EXCHANGE);
  const { identity, memory } = exchange;
  const bytes = (request.body as Buffer | undefined) ?? Buffer.alloc(0);
  // The bytes of a large report need not stay while it is worked on.
  request.body = undefined;
  const body = parseRequestBody(bytes, endpoint.limits.bodyValues, memory);
  const { source, definition, field, kind } = endpoint.admission.admit(body, memory);
  exchange.field = field;
  if (definition.operation === OperationTypeNode.SUBSCRIPTION) {
    throw badInput('query', 'a subscription needs a WebSocket to this path, with the graphql-ws protocol');
  }

  const caller = new Caller(identity, request.id, endOnDemand(reply, identity, endpoint));
  return withShare(kind && { owner: identity.id, kind }, () =>
    request.server.graphql(source, { caller }, body.variables ?? undefined, definition.name?.value),
  );
}

function finish(
  exchange: Exchange & Partial<HttpExchange>,
  errors: CodedError[] | undefined,
  reply: FastifyReply,
  { traffic }: Endpoint,
): void {
  exchange.memory?.release();
  traffic.record(exchange, errors);
  // On a new connection, the retry can reach a process of the later release behind a balancer.
  if (errors?.some(({ extensions }) => extensions.reason === 'NEWER_EVENTS'))
    reply.header('connection', 'close');
}

function endOnDemand(reply: FastifyReply, identity: Identity, endpoint: Endpoint): () => AbortSignal {
  let signal: AbortSignal | undefined;
  return () => (signal ??= watchEnd(reply, identity, endpoint));
}

function watchEnd(reply: FastifyReply, identity: Identity, { sessions }: Endpoint): AbortSignal {
  const controller = new AbortController();
  const release = sessions.hold(identity, (why) => controller.abort(why));
  const onClose = (): void => {
    release();
    controller.abort(new CandorError('UNAVAILABLE', 'The request has ended', { reason: 'REQUEST_ENDED' }));
  };
  if (reply.raw.destroyed || reply.raw.closed) onClose();
  else reply.raw.once('close', onClose);
  return controller.signal;
}

function refuse(error: FastifyError, request: FastifyRequest, reply: FastifyReply, endpoint: Endpoint): void {
  const errors = presentErrors([explain(error, endpoint.limits.bodyBytes)], request.id, endpoint.logger);
  // Closing on a client that is still sending resets the connection, and it would never read why.
  reply.removeHeader('connection');
  finish(request.getDecorator<Exchange>(EXCHANGE), errors, reply, endpoint);
  sendRefusal(reply, errors);
}

function explain(error: FastifyError, bodyBytes: number): Error {
  if (error instanceof CandorError) return error;
  if (error.code === 'FST_ERR_CTP_BODY_TOO_LARGE') {
    return limitExceeded('BODY_SIZE', `The request's body is over the limit of ${bodyBytes} bytes`);
  }
  if (error.code === 'FST_ERR_CTP_INVALID_MEDIA_TYPE')
    return badInput('Content-Type', 'must be application/json');
  return error.statusCode === 400 ? badInput('body', 'did not arrive whole') : error;
}
