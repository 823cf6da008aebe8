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

type Problem = { text: string; err?: unknown } | null;

const NO_ANSWER: NonNullable<Problem> = { text: 'The database does not answer' };

export interface Listening {
  url: string;
  close(): Promise<void>;
}

export function serveProbes(server: FastifyInstance, host: Host, authenticator: Authenticator): void {
  const metricsArePublic = booleanSetting(host.settings.env, 'CANDOR_METRICS_PUBLIC');
  // Anyone may probe, so probes that come together share one query.
  let check: Promise<Problem> | undefined;
  let logged: string | undefined;

  server.get('/healthz', () => 'ok\n');
  server.get('/readyz', async (_request, reply) => {
    check ??= findProblem(host).finally(() => (check = undefined));
    const problem = await Promise.race([check, sleep(READY_TIMEOUT_MS, NO_ANSWER, { ref: false })]);
    if (problem?.text !== logged) {
      if (problem) host.logger.warn({ err: problem.err }, `Not ready: ${problem.text}`);
      else host.logger.info('Ready again');
      logged = problem?.text;
    }
    return reply.code(problem ? 503 : 200).send(`${problem?.text ?? 'ok'}\n`);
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

async function findProblem({ database }: Host): Promise<Problem> {
  try {
    await database.check();
    return null;
  } catch (err) {
    const named = err instanceof CandorError && err.details.reason !== 'DATABASE_UNAVAILABLE';
    return { text: named ? err.message : NO_ANSWER.text, err };
  }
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
