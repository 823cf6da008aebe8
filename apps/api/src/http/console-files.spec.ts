import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, it } from '@jest/globals';
import { createHttpServer } from '#host/http/http-server';
import { serveConsole } from './console-files.js';

const folder = mkdtempSync(join(tmpdir(), 'candor-console-'));
mkdirSync(join(folder, 'console/assets'), { recursive: true });
writeFileSync(join(folder, 'console/index.html'), 'the page');
writeFileSync(join(folder, 'console/assets/app-1a2b.js'), 'the script');
writeFileSync(join(folder, 'private.txt'), 'outside the console');
const server = createHttpServer();
serveConsole(server, join(folder, 'console'));
afterAll(() => rmSync(folder, { recursive: true }));

const get = (url: string, accept = '*/*') => server.inject({ url, headers: { accept } });

describe("the console's files", () => {
  it.each(['/', '/fleet', '/deployments/prod/shop/web.v2.js'])(
    'give the page for %s, under a strict policy',
    async (url) => {
      const { body, headers } = await get(url, 'text/html');
      expect([body, headers['cache-control']]).toEqual(['the page', 'no-cache']);
      expect(headers['content-security-policy']).toMatch(
        /^default-src 'none'; script-src 'self';(?!.*unsafe)/,
      );
    },
  );

  it('let a browser keep an asset', async () => {
    const { body, headers } = await get('/assets/app-1a2b.js');
    expect([body, headers['cache-control']]).toEqual(['the script', 'public, max-age=31536000, immutable']);
  });

  it.each([
    ['/assets/gone.js', 'text/html'],
    ['/robots.txt', '*/*'],
    ['/..%2fprivate.txt', '*/*'],
  ])('have nothing at %s', async (url, accept) => {
    expect((await get(url, accept)).statusCode).toBe(404);
  });
});
