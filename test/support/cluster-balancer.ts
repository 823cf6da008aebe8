import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import https from 'node:https';
import { type AddressInfo, connect, createServer, type Server, type Socket } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';

const SOCKETS = { first: 'api.sock', second: 'second-api.sock' };

/** Picks the API server. A balancer of connections knows no URL. */
export type Route = (url?: string) => keyof typeof SOCKETS;

/** A balancer on loopback for the two API servers of the test cluster whose state is in that folder. */
export async function startBalancer(state: string, unit: 'connections' | 'requests', route: Route) {
  const target = (url?: string) => join(state, SOCKETS[balancer.route(url)]);
  const server = unit === 'connections' ? ofConnections(target) : ofRequests(state, target);
  const open = new Set<Socket>();
  server.on('connection', (socket) => open.add(socket.on('close', () => open.delete(socket))));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  const kubeconfig = join(state, `kubeconfig-${port}`);
  const direct = readFileSync(join(state, 'kubeconfig'), 'utf8');
  writeFileSync(kubeconfig, direct.replace(/127\.0\.0\.1:\d+/, `127.0.0.1:${port}`));
  const balancer = {
    kubeconfig,
    route,
    close() {
      server.close();
      for (const socket of open) socket.destroy();
    },
  };
  return balancer;
}

function ofConnections(target: () => string): Server {
  return createServer({ noDelay: true }, (client) =>
    pipeline(client, connect(target()), client, () => undefined),
  );
}

function ofRequests(state: string, target: (url?: string) => string): Server {
  const [key, cert] = ['tls.key', 'tls.crt'].map((name) => readFileSync(join(state, name)));
  return https.createServer({ key, cert, keepAliveTimeout: 60_000 }, ({ url, headers }, response) => {
    const options = { socketPath: target(url), host: '127.0.0.1', path: url, headers, ca: cert };
    const upstream = https.get(options, (answer) => {
      response.writeHead(answer.statusCode ?? 502, answer.headers).flushHeaders();
      pipeline(answer, response, () => undefined);
    });
    upstream.on('error', () => response.destroy());
    response.on('close', () => response.writableFinished || upstream.destroy());
  });
}
