import type { FastifyError, FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { OperationTypeNode } from 'graphql';
import { badInput, CandorError } from '#domain/errors';
import { Caller, type Identity } from '../access/caller.js';
import { shuttingDown } from '../access/refusals.js';
import { sendRefusal } from '../http/refusal.js';
import { limitExceeded } from '../limits/limits.js';
import { type Endpoint, GRAPHQL_PATH } from './endpoint.js';
import { presentErrors } from './errors.js';
import { parseRequestBody } from './request-body.js';
import type { Exchange } from './traffic.js';

const EXCHANGE = 'exchange';

/** Serves `POST /graphql`. Mercurius runs the operations; its own routes would read a body before its token. */
export function serveGraphqlOverHttp(server: FastifyInstance, endpoint: Endpoint): void {
  server.register((scope, _options, done) => {
    scope.decorateRequest(EXCHANGE, null);
    scope.removeAllContentTypeParsers();
    scope.addContentTypeParser('application/json', { parseAs: 'buffer' }, (_request, body, parsed) =>
      parsed(null, body),
    );
    scope.addHook('onRequest', (request) => identify(request, endpoint));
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

async function identify(request: FastifyRequest, { authenticator, sessions, rate }: Endpoint): Promise<void> {
  const exchange: Exchange = { correlationId: request.id, startedAtMs: performance.now() };
  request.setDecorator(EXCHANGE, exchange);
  if (sessions.closing) throw shuttingDown();
  exchange.identity = await authenticator.authenticate(request.headers.authorization);
  rate.spend(exchange.identity.id);
}

async function answer(request: FastifyRequest, reply: FastifyReply, endpoint: Endpoint): Promise<object> {
  const exchange = request.getDecorator<Exchange & { identity: Identity }>(EXCHANGE);
  const body = parseRequestBody(request.body as Buffer | undefined);
  // The bytes of a large report need not stay while it is worked on.
  request.body = undefined;
  const { source, definition, field } = endpoint.admission.admit(body, body.suspectText);
  exchange.field = field;
  if (definition.operation === OperationTypeNode.SUBSCRIPTION) {
    throw badInput('query', 'a subscription needs a WebSocket to this path, with the graphql-ws protocol');
  }

  let signal: AbortSignal | undefined;
  const watch = (): AbortSignal => (signal ??= watchEnd(reply, exchange.identity, endpoint));
  const caller = new Caller(exchange.identity, request.id, watch);
  const result = await request.server.graphql(
    source,
    { caller },
    body.variables ?? undefined,
    definition.name?.value,
  );
  const errors = result.errors && presentErrors(result.errors, request.id, endpoint.logger);
  endpoint.traffic.record(exchange, errors);
  return { data: result.data ?? null, errors };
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
  endpoint.traffic.record(request.getDecorator<Exchange>(EXCHANGE), errors);
  // Closing on a client that is still sending resets the connection, and it would never read why.
  reply.removeHeader('connection');
  sendRefusal(reply, errors);
}

function explain(error: FastifyError, bodyBytes: number): Error {
  if (error.code === 'FST_ERR_CTP_BODY_TOO_LARGE') {
    return limitExceeded('BODY_SIZE', `The request's body is over the limit of ${bodyBytes} bytes`);
  }
  if (error.code === 'FST_ERR_CTP_INVALID_MEDIA_TYPE')
    return badInput('Content-Type', 'must be application/json');
  return error.statusCode === 400 ? badInput('body', 'did not arrive whole') : error;
}
