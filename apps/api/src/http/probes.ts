import { setTimeout as sleep } from 'node:timers/promises';
import type { FastifyInstance } from 'fastify';
import { hasRole } from '#domain/access/principal';
import { CandorError } from '#domain/errors';
import { SECOND_MS } from '#domain/time';
import type { Host } from '#host/host';
import { booleanSetting } from '#host/settings';
import { Authenticator } from '../access/authenticator.js';
import { presentErrors } from '../graphql/errors.js';
import { createHttpServer, drain, listen } from './http-server.js';
import { sendRefusal } from './refusal.js';

const READY_TIMEOUT_MS = 2 * SECOND_MS;

export interface Listening {
  url: string;
  close(): Promise<void>;
}

export function serveProbes(server: FastifyInstance, host: Host, authenticator: Authenticator): void {
  const metricsArePublic = booleanSetting(host.settings.env, 'CANDOR_METRICS_PUBLIC');
  // Anyone may probe, so probes that come together share one query.
  let check: Promise<boolean> | undefined;

  server.get('/healthz', () => 'ok\n');
  server.get('/readyz', async (_request, reply) => {
    check ??= databaseAnswers(host).finally(() => (check = undefined));
    const ready = await Promise.race([check, sleep(READY_TIMEOUT_MS, false, { ref: false })]);
    return reply.code(ready ? 200 : 503).send(ready ? 'ok\n' : 'The database does not answer\n');
  });
  server.get('/metrics', async (request, reply) => {
    try {
      if (!metricsArePublic) await requireOperator(authenticator, request.headers.authorization);
      const metrics = await host.metrics.metrics();
      reply.type(host.metrics.contentType).send(metrics);
    } catch (error) {
      sendRefusal(reply, presentErrors([error], request.id, host.logger));
    }
    return reply;
  });
}

function databaseAnswers({ database }: Host): Promise<boolean> {
  return database.query('SELECT 1').then(
    () => true,
    () => false,
  );
}

/** Metrics name clusters and count deployments across every scope. */
async function requireOperator(
  authenticator: Authenticator,
  authorization: string | undefined,
): Promise<void> {
  const identity = await authenticator.authenticate(authorization);
  if (hasRole(identity, 'OPERATOR') && identity.scopes.length === 0) return;
  throw new CandorError('FORBIDDEN', 'Metrics need an operator token with no scopes');
}

/** Probes and metrics alone, for a process that runs no API. */
export async function startProbes(host: Host): Promise<Listening> {
  const server = createHttpServer();
  const authenticator = new Authenticator(host);
  serveProbes(server, host, authenticator);
  return {
    url: await listen(server, host.settings),
    close: async () => {
      await drain(server);
      authenticator.close();
    },
  };
}
