import { once } from 'node:events';
import http from 'node:http';
import { afterEach, describe, expect, it } from '@jest/globals';
import { KubernetesApi } from './api.js';
import { KubernetesUnreachableError } from './errors.js';

let stop;
afterEach(() => stop());

/** A server that drops a connection when it is used for the second time. */
async function apiOfImpatientServer() {
  const used = new WeakSet();
  const methods = [];
  const server = http.createServer(({ socket, method }, response) => {
    methods.push(method);
    if (used.has(socket)) return void socket.destroy();
    used.add(socket);
    response.end('{"answer":"größer"}');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const agent = new http.Agent({ keepAlive: true });
  stop = () => (agent.destroy(), once(server.close(), 'close'));
  const api = new KubernetesApi({
    server: `http://127.0.0.1:${server.address().port}`,
    requestOptions: async () => ({ agent }),
  });
  await api.json('/first');
  await new Promise(setImmediate);
  return { api, methods };
}

describe('a kept connection that the server has dropped', () => {
  it('does not fail a read', async () => {
    const { api, methods } = await apiOfImpatientServer();
    expect(await api.json('/second')).toEqual({ answer: 'größer' });
    expect(methods).toEqual(['GET', 'GET', 'GET']);
  });

  it('fails a write, which may have been carried out', async () => {
    const { api, methods } = await apiOfImpatientServer();
    await expect(api.json('/second', { method: 'POST', body: {} })).rejects.toThrow(
      KubernetesUnreachableError,
    );
    expect(methods).toEqual(['GET', 'POST']);
  });
});
