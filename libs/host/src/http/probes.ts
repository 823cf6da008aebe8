import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import type { FastifyInstance } from 'fastify';
import { Registry } from 'prom-client';
import { Authenticator } from '#access/authenticator';
import { Logger } from '#config/logger';
import { SETTINGS } from '#config/schema';
import { Settings } from '#config/settings';
import { Database } from '#database/database';
import { hasRole } from '#domain/access/principal';
import { CandorError } from '#domain/errors';
import { SECOND_MS } from '#domain/time';
import { presentErrors } from './errors.js';
import { sendRefusal } from './refusal.js';

const SCRAPERS = ['METRICS', 'AUDITOR', 'OPERATOR'] as const;
const READY_TIMEOUT_MS = 2 * SECOND_MS;

type Problem = { text: string; err?: unknown } | null;

type WhyNotReady = () => Promise<string | null>;
const NO_ANSWER: NonNullable<Problem> = { text: 'The database does not answer' };

/** `/healthz`, `/readyz` and `/metrics`, which every server process has. */
@Injectable()
export class Probes {
  constructor(
    private readonly authenticator: Authenticator,
    private readonly database: Database,
    private readonly logger: Logger,
    private readonly metrics: Registry,
    private readonly settings: Settings,
  ) {}

  /** `whyNotReady` is asked once the database has answered. */
  serveOn(server: FastifyInstance, whyNotReady?: WhyNotReady): void {
    const { authenticator, database, logger, metrics, settings } = this;
    const metricsArePublic = SETTINGS.monitoring.metricsArePublic.read(settings.env);
    // Anyone may probe, so probes that come together share one query.
    let check: Promise<Problem> | undefined;
    let logged: string | undefined;

    server.get('/healthz', () => 'ok\n');
    server.get('/readyz', async (_request, reply) => {
      check ??= findProblem(database, whyNotReady).finally(() => (check = undefined));
      const problem = await Promise.race([check, sleep(READY_TIMEOUT_MS, NO_ANSWER, { ref: false })]);
      if (problem?.text !== logged) {
        if (problem) logger.warn({ err: problem.err }, `Not ready: ${problem.text}`);
        else logger.info('Ready again');
        logged = problem?.text;
      }
      return reply.code(problem ? 503 : 200).send(`${problem?.text ?? 'ok'}\n`);
    });
    server.get('/metrics', async (request, reply) => {
      try {
        if (!metricsArePublic) await requireScraper(authenticator, request.headers.authorization);
        const text = await metrics.metrics();
        reply.type(metrics.contentType).send(text);
      } catch (error) {
        sendRefusal(reply, presentErrors([error], request.id, logger));
      }
      return reply;
    });
  }
}

async function findProblem(database: Database, whyNotReady?: WhyNotReady): Promise<Problem> {
  try {
    await database.check();
    const text = await whyNotReady?.();
    return text ? { text } : null;
  } catch (err) {
    const named = err instanceof CandorError && err.details.reason !== 'DATABASE_UNAVAILABLE';
    return { text: named ? err.message : NO_ANSWER.text, err };
  }
}

/** Metrics name clusters and count deployments across every scope. */
async function requireScraper(
  authenticator: Authenticator,
  authorization: string | undefined,
): Promise<void> {
  const identity = await authenticator.authenticate(authorization);
  if (SCRAPERS.some((role) => hasRole(identity, role)) && identity.scopes.length === 0) return;
  throw new CandorError(
    'FORBIDDEN',
    'Metrics need a token with no scopes, and the role metrics, auditor or operator',
  );
}
