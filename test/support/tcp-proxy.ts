import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';

/** Passes each connection to the next of some URLs on loopback, and can cut them all as a network would. */
export async function startTcpProxy(targets: string[]) {
  const open = new Set<Socket>();
  let turn = 0;
  const server = createServer({ noDelay: true }, (client) => {
    const port = Number(new URL(targets[turn++ % targets.length]).port);
    const upstream = connect({ port, host: '127.0.0.1', noDelay: true });
    for (const [from, to] of [
      [client, upstream],
      [upstream, client],
    ]) {
      open.add(from);
      from.on('error', () => to.destroy()).on('close', () => open.delete(from));
      from.pipe(to);
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = new URL(targets[0]);
  url.port = String((server.address() as AddressInfo).port);

  const cut = () => open.forEach((socket) => socket.destroy());
  return {
    url: url.href.replace(/\/$/, ''),
    cut,
    close() {
      server.close();
      cut();
    },
  };
}
