import { existsSync } from 'node:fs';
import { join, sep } from 'node:path';
import { fastifyStatic } from '@fastify/static';
import type { FastifyInstance } from 'fastify';
import { PACKAGE_ROOT } from '#config/version';

const SECURITY_HEADERS = {
  'content-security-policy': [
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self'",
    "font-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
  ].join('; '),
  'referrer-policy': 'no-referrer',
  'cross-origin-opener-policy': 'same-origin',
};

/** The console's files hold no data, so they need no token. */
export function serveConsole(server: FastifyInstance, root = join(PACKAGE_ROOT, 'dist', 'console')): void {
  if (!existsSync(join(root, 'index.html'))) {
    server.get('/', (_request, reply) =>
      reply.code(404).send('The console is not built: run npm run build\n'),
    );
    return;
  }
  server.register(async (scope) => {
    scope.addHook('onRequest', (_request, reply, done) => {
      reply.headers(SECURITY_HEADERS);
      done();
    });
    await scope.register(fastifyStatic, {
      root,
      wildcard: false,
      cacheControl: false,
      setHeaders: (reply, path) => {
        const namedByHash = path.startsWith(join(root, 'assets') + sep);
        reply.header('cache-control', namedByHash ? 'public, max-age=31536000, immutable' : 'no-cache');
      },
    });
    // The console's own routes. They are told from files by what is asked for, as an id can hold dots.
    scope.get('/*', (request, reply) => {
      const wantsPage = request.headers.accept?.includes('text/html') && !request.url.startsWith('/assets/');
      return wantsPage ? reply.sendFile('index.html') : reply.code(404).send('Not found\n');
    });
  });
}
