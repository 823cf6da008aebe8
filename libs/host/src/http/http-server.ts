import type { IncomingMessage } from 'node:http';
import { isIPv6, type AddressInfo } from 'node:net';
import { fastify, type FastifyInstance } from 'fastify';
import type { Settings } from '#config/settings';
import { badInput } from '#domain/errors';
import { MINUTE_MS, SECOND_MS } from '#domain/time';
import { timeOrderedId } from '#engine/write/time-ordered-id';

const CORRELATION_HEADER = 'x-correlation-id';
/** For a request to arrive, not for its answer: a long poll may take longer. */
const REQUEST_TIMEOUT_MS = 2 * MINUTE_MS;
const DRAIN_TIMEOUT_MS = 10 * SECOND_MS;
const DRAIN_SWEEP_MS = 50;

export function createHttpServer(): FastifyInstance {
  const server = fastify({
    genReqId: correlationIdOf,
    requestTimeout: REQUEST_TIMEOUT_MS,
    return503OnClosing: false,
    forceCloseConnections: 'idle',
  });
  server.addHook('onRequest', (request, reply, done) => {
    reply.header(CORRELATION_HEADER, request.id);
    reply.header('x-content-type-options', 'nosniff');
    reply.header('cache-control', 'no-store');
    done();
  });
  return server;
}

function correlationIdOf({ headers }: IncomingMessage): string {
  const given = headers[CORRELATION_HEADER] ?? headers['x-request-id'];
  return typeof given === 'string' && /^[\w.:/-]{1,128}$/.test(given) ? given : timeOrderedId(Date.now());
}

/** Gives the URL at which this machine reaches the server. */
export async function listen(server: FastifyInstance, { host, port }: Settings): Promise<string> {
  await server.listen({ host, port }).catch((error: NodeJS.ErrnoException) => {
    if (error.code === 'EADDRINUSE')
      throw badInput('CANDOR_PORT', `port ${port} on ${host} is already in use`);
    if (error.code === 'EACCES') throw badInput('CANDOR_PORT', `this user may not listen on port ${port}`);
    if (error.syscall !== 'listen' && error.syscall !== 'getaddrinfo') throw error;
    throw badInput(
      'CANDOR_HOST',
      `${JSON.stringify(host)} is not an address of this machine (${error.code})`,
    );
  });
  const reachable = host === '0.0.0.0' || host === '::' ? '127.0.0.1' : host;
  return `http://${isIPv6(reachable) ? `[${reachable}]` : reachable}:${(server.server.address() as AddressInfo).port}`;
}

/** Stops listening, and lets requests that are under way finish, for a while. */
export async function drain(server: FastifyInstance): Promise<void> {
  // A connection that falls idle after the close began would otherwise be kept alive.
  const sweep = setInterval(() => server.server.closeIdleConnections(), DRAIN_SWEEP_MS);
  const cutOff = setTimeout(() => server.server.closeAllConnections(), DRAIN_TIMEOUT_MS);
  try {
    await server.close();
  } finally {
    clearInterval(sweep);
    clearTimeout(cutOff);
  }
}
