import { describe, expect, it } from '@jest/globals';
import { CandorClient, isTransient } from './index.js';
import { collect } from './paging.js';

const answering = (status, body) =>
  new CandorClient({
    url: 'http://candor.test',
    token: 't',
    fetch: async () => new Response(body, { status }),
  });
const errors = (extensions) =>
  JSON.stringify({ data: { server: null }, errors: [{ message: 'no', extensions }] });

describe('the client', () => {
  it.each([
    [200, errors({ code: 'BAD_USER_INPUT', field: 'id' }), { code: 'BAD_USER_INPUT', field: 'id' }, false],
    [429, errors({ code: 'LIMIT_EXCEEDED', reason: 'RATE' }), { code: 'LIMIT_EXCEEDED' }, true],
    [200, errors({ code: 'INTERNAL_SERVER_ERROR' }), { code: 'INTERNAL' }, true],
    [413, '<h1>Too large</h1>', { code: 'LIMIT_EXCEEDED' }, false],
    [401, '', { code: 'UNAUTHENTICATED' }, false],
    [502, '<h1>Bad gateway</h1>', { name: 'CandorUnreachableError' }, true],
    [200, '<h1>Sign in</h1>', { problem: 'it answered HTTP 200, and not with GraphQL' }, true],
    [302, '', { problem: 'it redirects elsewhere (HTTP 302)' }, true],
  ])('reads HTTP %i with %s', async (status, body, expected, transient) => {
    const error = await answering(status, body)
      .server()
      .catch((thrown) => thrown);
    expect(error).toMatchObject(expected);
    expect(isTransient(error)).toBe(transient);
  });

  it.each(['https://c.test/base', 'https://c.test/base/', 'https://me:secret@c.test/base/graphql'])(
    'takes %s for the same server',
    (url) => {
      expect(new CandorClient({ url, token: 't' }).url).toBe('https://c.test/base');
    },
  );

  it("tells a silent server from the caller's own abort", async () => {
    const fetch = (_, { signal }) =>
      new Promise<never>((_, reject) => signal.addEventListener('abort', reject));
    const client = new CandorClient({ url: 'http://candor.test', token: 't', fetch });
    await expect(client.server({ timeoutMs: 1 })).rejects.toMatchObject({ name: 'CandorUnreachableError' });
    const caller = new AbortController();
    const pending = client.server({ signal: caller.signal });
    caller.abort('enough');
    await expect(pending).rejects.toBe('enough');
  });

  it('follows pages to the end, or to a limit', async () => {
    const all = Array.from({ length: 450 }, (_, index) => index);
    const fetch = async (_, { body }) => {
      const { first, after } = JSON.parse(body).variables;
      const end = Number(after) + first;
      const pageInfo = { hasNextPage: end < all.length, endCursor: String(end) };
      return Response.json({ data: { page: { nodes: all.slice(Number(after), end), pageInfo } } });
    };
    const client = new CandorClient({ url: 'http://candor.test', token: 't', fetch });
    expect(await collect(client.deploymentStatuses())).toEqual(all);
    expect(await collect(client.deploymentStatuses({}, { limit: 201 }))).toEqual(all.slice(0, 201));
  });
});
