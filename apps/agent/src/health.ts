import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import { badInput } from '#domain/errors';
import { messageOf } from '#kubernetes/client/errors';

/** Liveness ignores both peers: restarting the agent cures no outage, and costs a full list. */
export async function serveHealth(host: string, port: number, isReady: () => boolean): Promise<Server> {
  const server = createServer((request, response) => {
    const [path] = (request.url ?? '').split('?');
    response.setHeader('content-type', 'text/plain');
    if (path !== '/healthz' && path !== '/readyz') response.writeHead(404).end('not found\n');
    else if (path === '/healthz' || isReady()) response.end('ok\n');
    else response.writeHead(503).end('the server holds no fresh confirmation from this agent\n');
  });
  try {
    await once(server.listen(port, host), 'listening');
  } catch (error) {
    throw badInput('--health-port', `cannot listen on ${host}:${port}: ${messageOf(error)}`);
  }
  return server;
}
