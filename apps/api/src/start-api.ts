import 'reflect-metadata';
import type { DynamicModule } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { GraphQLSchemaHost } from '@nestjs/graphql';
import { FastifyAdapter } from '@nestjs/platform-fastify';
import { Authenticator } from '#access/authenticator';
import { Sessions } from '#access/sessions';
import { TokenIssuer } from '#access/token-issuer';
import { Logger } from '#config/logger';
import { Settings } from '#config/settings';
import { createHttpServer, drain, listen } from '#host/http/http-server';
import { Probes } from '#host/http/probes';
import type { RunningApi } from '#host/serve';
import { LoginRoutes } from './access/login-routes.js';
import { AppModule } from './app.module.js';
import { BadgeRoutes } from './badges/badge-routes.js';
import { Admission } from './graphql/admission.js';
import type { Endpoint } from './graphql/endpoint.js';
import { serveGraphqlOverHttp } from './graphql/http-transport.js';
import { serveGraphqlOverSockets } from './graphql/socket-transport.js';
import { Traffic } from './graphql/traffic.js';
import { serveConsole } from './http/console-files.js';
import { LargeReports } from './limits/large-reports.js';
import { readLimits } from './limits/limits.js';
import { LoopShares } from './limits/loop-shares.js';
import { MemoryShares } from './limits/memory-shares.js';
import { RateLimiter } from './limits/quotas.js';

export async function startApi(store: DynamicModule): Promise<RunningApi> {
  const server = createHttpServer();
  // The adapter's types add a field to the raw request, which it fills in itself.
  const adapter = new FastifyAdapter(server as unknown as FastifyAdapter['instance']);
  const app = await NestFactory.create(AppModule.on(store), adapter, {
    logger: false,
    abortOnError: false,
    bodyParser: false,
  });
  const settings = app.get(Settings);
  const limits = readLimits(settings.env);
  app.get(Probes).serveOn(server);
  await app.init();

  const { schema } = app.get(GraphQLSchemaHost);
  const endpoint: Endpoint = {
    schema,
    limits,
    authenticator: app.get(Authenticator),
    admission: new Admission(schema, limits),
    sessions: app.get(Sessions),
    rate: new RateLimiter(limits.requestsPerSecond),
    loop: new LoopShares(),
    memory: new MemoryShares(limits.heldBytesPerToken),
    largeReports: new LargeReports(),
    traffic: app.get(Traffic),
    logger: app.get(Logger),
  };
  serveGraphqlOverHttp(server, endpoint);
  app.get(BadgeRoutes).serveOn(server);
  app.get(LoginRoutes).serveOn(server);
  serveConsole(server);
  const closeSockets = serveGraphqlOverSockets(server.server, endpoint);

  const close = async (): Promise<void> => {
    endpoint.sessions.close();
    closeSockets();
    await drain(server);
    await app.close();
  };
  try {
    const url = await listen(server, settings);
    // Last of all: a start that failed after this would take the only copy of the secret with it.
    return { url, firstAdminToken: await app.get(TokenIssuer).issueFirst(), close };
  } catch (error) {
    await close();
    throw error;
  }
}
