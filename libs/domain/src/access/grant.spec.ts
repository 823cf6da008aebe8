import { describe, expect, it } from '@jest/globals';
import { decideGrant, type GrantBounds, type GrantRequest } from './grant.js';

const NOW = 1_000_000;
const UNBOUNDED = { scopes: [], expiresAt: null };
const TENANT = { scopes: ['prod/shop'], expiresAt: NOW + 60_000 };

describe('decideGrant', () => {
  it('names a token after what it may do', () => {
    expect(
      decideGrant({ roles: ['AGENT'], scopes: ['prod/*'], expiresInSeconds: 5 }, UNBOUNDED, NOW),
    ).toEqual({
      name: 'agent:prod',
      roles: ['AGENT'],
      scopes: ['prod'],
      expiresAt: NOW + 5000,
    });
  });

  it("keeps one tenant's scope out of a name that another will read", () => {
    const request: GrantRequest = { roles: ['DEPLOYER'], scopes: ['prod/bank', 'prod/shop'] };
    expect(decideGrant(request, UNBOUNDED, NOW).name).toBe('deployer');
  });

  it("passes on its maker's scopes and expiry", () => {
    expect(decideGrant({ roles: ['VIEWER'] }, TENANT, NOW)).toMatchObject(TENANT);
  });

  it.each<[Partial<GrantRequest>, GrantBounds, string, string]>([
    [{ roles: [] }, UNBOUNDED, 'BAD_USER_INPUT', 'roles'],
    [{ scopes: [] }, UNBOUNDED, 'BAD_USER_INPUT', 'scopes'],
    [{ roles: ['AGENT'] }, UNBOUNDED, 'BAD_USER_INPUT', 'scopes'],
    [{ roles: ['AGENT'], scopes: ['a', 'b'] }, UNBOUNDED, 'BAD_USER_INPUT', 'scopes'],
    [{ roles: ['AGENT'], scopes: ['prod/shop'] }, UNBOUNDED, 'BAD_USER_INPUT', 'scopes'],
    [{ name: 'two\nlines' }, UNBOUNDED, 'BAD_USER_INPUT', 'name'],
    [{ name: '\x1b[31mred' }, UNBOUNDED, 'BAD_USER_INPUT', 'name'],
    [{ name: 'x'.repeat(101) }, UNBOUNDED, 'BAD_USER_INPUT', 'name'],
    [{ expiresInSeconds: 0 }, UNBOUNDED, 'BAD_USER_INPUT', 'expiresInSeconds'],
    [{ scopes: ['prod'] }, TENANT, 'FORBIDDEN', 'scopes'],
    [{ scopes: ['*'] }, TENANT, 'FORBIDDEN', 'scopes'],
    [{ scopes: ['*/shop'] }, TENANT, 'FORBIDDEN', 'scopes'],
    [{ scopes: ['prod/shop/web', 'prod/bank'] }, TENANT, 'FORBIDDEN', 'scopes'],
    [{ expiresInSeconds: 61 }, TENANT, 'FORBIDDEN', 'expiresInSeconds'],
  ])('refuses %j within %j', (request, bounds, code, field) => {
    expect(() => decideGrant({ roles: ['VIEWER'], ...request }, bounds, NOW)).toThrow(
      expect.objectContaining({ code, details: { field } }),
    );
  });
});
