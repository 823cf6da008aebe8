import 'reflect-metadata';
import type { DynamicModule } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import type { FastifyInstance } from 'fastify';
import { Settings } from '#config/settings';
import { createHttpServer, drain, listen } from '#host/http/http-server';
import { Probes } from '#host/http/probes';
import type { Projector } from '#host/serve';
import { Leader } from './leader.js';
import { ProjectorModule } from './projector.module.js';
import { Upgrade } from './upgrade.js';

const UPGRADING = 'The read models of this release are still being built';

/** Refuses a bad setting now, and does nothing until it is started. */
export async function createProjector(store: DynamicModule): Promise<Projector> {
  const app = await NestFactory.createApplicationContext(
    { module: ProjectorModule, imports: [store] },
    { logger: false, abortOnError: false },
  );
  const stop = new AbortController();
  let server: FastifyInstance | undefined;
  let running: Promise<void> | undefined;
  return {
    listen() {
      server = createHttpServer();
      app.get(Probes).serveOn(server, async () => ((await app.get(Upgrade).isPending()) ? UPGRADING : null));
      return listen(server, app.get(Settings));
    },
    start() {
      running = app.get(Leader).contend(stop.signal);
    },
    async close() {
      stop.abort();
      await Promise.all([running, server && drain(server)]);
      await app.close();
    },
  };
}
