import type { Agent, AgentOptions } from 'node:http';
import type { Fetch } from './transport.js';

const LOOPBACK_HOST = /^(localhost|127(\.\d+){3}|\[::1\])$/;
const IDLE_SOCKET_MS = 5000;
const agents = new Map<string, Agent>();

/** The global `fetch` takes longer to load than the rest of a short command, and ignores `HTTPS_PROXY`. */
export const leanFetch: Fetch = (address, { method, headers, body, signal }) => {
  const url = new URL(address);
  // An ES import of node:http would load the implementation of `fetch` too.
  const http =
    url.protocol === 'https:'
      ? process.getBuiltinModule('node:https')
      : process.getBuiltinModule('node:http');
  const proxy: AgentOptions = LOOPBACK_HOST.test(url.hostname) ? {} : { proxyEnv: process.env };
  const agent =
    agents.get(url.origin) ?? new http.Agent({ keepAlive: true, timeout: IDLE_SOCKET_MS, ...proxy });
  agents.set(url.origin, agent);
  return new Promise((resolve, reject) => {
    const request = http.request(url, { method, headers, signal, agent }, (response) => {
      let text = '';
      response.setEncoding('utf8');
      response.on('data', (chunk: string) => (text += chunk));
      response.on('error', reject);
      response.on('end', () =>
        resolve({ status: response.statusCode ?? 0, text: () => Promise.resolve(text) }),
      );
    });
    request.on('error', reject).end(body);
  });
};
