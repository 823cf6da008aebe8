import 'reflect-metadata';
import { NestFactory } from '@nestjs/core';
import { GraphQLSchemaHost } from '@nestjs/graphql';
import { FastifyAdapter } from '@nestjs/platform-fastify';
import type { Host } from '#host/host';
import { Authenticator } from './access/authenticator.js';
import { issueFirstToken } from './access/issue-token.js';
import { Sessions } from './access/sessions.js';
import { AppModule } from './app.module.js';
import { Admission } from './graphql/admission.js';
import type { Endpoint } from './graphql/endpoint.js';
import { serveGraphqlOverHttp } from './graphql/http-transport.js';
import { serveGraphqlOverSockets } from './graphql/socket-transport.js';
import { Traffic } from './graphql/traffic.js';
import { serveConsole } from './http/console-files.js';
import { createHttpServer, drain, listen } from './http/http-server.js';
import { type Listening, serveProbes } from './http/probes.js';
import { readLimits } from './limits/limits.js';
import { LoopShares } from './limits/loop-shares.js';
import { MemoryShares } from './limits/memory-shares.js';
import { RateLimiter } from './limits/quotas.js';

export interface RunningApi extends Listening {
  /** Set only at the very first start. It is stored hashed, so the caller must show it now. */
  firstAdminToken: string | null;
}

export async function startApi(host: Host): Promise<RunningApi> {
  const limits = readLimits(host.settings.env);
  const authenticator = new Authenticator(host);
  const server = createHttpServer();
  serveProbes(server, host, authenticator);

  // The adapter's types add a field to the raw request, which it fills in itself.
  const adapter = new FastifyAdapter(server as unknown as FastifyAdapter['instance']);
  const app = await NestFactory.create(AppModule.on(host, authenticator), adapter, {
    logger: false,
    abortOnError: false,
    bodyParser: false,
  });
  await app.init();

  const { schema } = app.get(GraphQLSchemaHost);
  const endpoint: Endpoint = {
    schema,
    limits,
    authenticator,
    admission: new Admission(schema, limits),
    sessions: new Sessions(host),
    rate: new RateLimiter(limits.requestsPerSecond),
    loop: new LoopShares(),
    memory: new MemoryShares(limits.heldBytesPerToken),
    traffic: new Traffic(host),
    logger: host.logger,
  };
  serveGraphqlOverHttp(server, endpoint);
  serveConsole(server);
  const closeSockets = serveGraphqlOverSockets(server.server, endpoint);

  const close = async (): Promise<void> => {
    endpoint.sessions.close();
    closeSockets();
    await drain(server);
    await app.close();
    authenticator.close();
  };
  try {
    const url = await listen(server, host.settings);
    // Last of all: a start that failed after this would take the only copy of the secret with it.
    return { url, firstAdminToken: await issueFirstToken(host), close };
  } catch (error) {
    await close();
    throw error;
  }
}
