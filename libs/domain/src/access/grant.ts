import { badInput, CandorError } from '../errors.js';
import { isSlug } from '../identifiers.js';
import { printable } from '../text/printable.js';
import { type Instant, SECOND_MS } from '../time.js';
import { coversScopes, parseScopes, type Role, ROLES, type Scopes } from './principal.js';

export interface GrantRequest {
  name?: string | null;
  roles: readonly Role[];
  scopes?: Scopes | null;
  expiresInSeconds?: number | null;
}

export interface Grant {
  name: string;
  roles: Role[];
  scopes: string[];
  expiresAt: Instant | null;
}

/** What a new token may not go beyond. */
export interface GrantBounds {
  scopes: Scopes;
  expiresAt: Instant | null;
}

const MAX_NAME_CHARACTERS = 100;

/** What a new token holds. Scopes and expiry that the request leaves out are those of the bounds. */
export function decideGrant(request: GrantRequest, bounds: GrantBounds, now: Instant): Grant {
  const roles = ROLES.filter((role) => request.roles.includes(role));
  if (roles.length === 0) throw badInput('roles', 'give at least one');
  // A platform that looked up a tenant's namespaces and found none must not get a token for everything.
  if (request.scopes?.length === 0)
    throw badInput('scopes', 'is empty: give at least one, or * for no limit');
  const scopes = request.scopes ? parseScopes(request.scopes) : [...bounds.scopes];
  if (!coversScopes(bounds.scopes, scopes)) {
    const message = `scopes: a new token must stay within this token's scopes (${bounds.scopes.join(', ')})`;
    throw new CandorError('FORBIDDEN', message, { field: 'scopes' });
  }
  if (roles.some(isAgentRole) && !isOneCluster(scopes)) {
    throw badInput('scopes', 'an agent token needs exactly one scope, the name of its cluster');
  }
  if (roles.includes('METRICS') && scopes.length > 0)
    throw badInput('scopes', 'a metrics token can have none, as metrics count every deployment');
  return { name: nameOf(request, scopes), roles, scopes, expiresAt: expiryOf(request, bounds, now) };
}

export const isAgentRole = (role: Role): boolean => role === 'AGENT' || role === 'CONTROLLER';

export function isOneCluster(scopes: Scopes): boolean {
  return scopes.length === 1 && scopes.every(isSlug);
}

function nameOf(request: GrantRequest, scopes: Scopes): string {
  const name = request.name?.trim();
  if (!name) {
    const roles = [...new Set(request.roles)].join('+').toLowerCase();
    // History shows the name to every tenant that the token acts for, so it must not name one of several.
    return (scopes.length === 1 ? `${roles}:${scopes[0]}` : roles).slice(0, MAX_NAME_CHARACTERS);
  }
  if (name.length > MAX_NAME_CHARACTERS || printable(name) !== name || /[\n\r\t]/.test(name)) {
    throw badInput('name', `must be one line of at most ${MAX_NAME_CHARACTERS} printable characters`);
  }
  return name;
}

function expiryOf({ expiresInSeconds }: GrantRequest, bounds: GrantBounds, now: Instant): Instant | null {
  if (expiresInSeconds == null) return bounds.expiresAt;
  if (expiresInSeconds < 1) throw badInput('expiresInSeconds', 'must be 1 or more');
  const expiresAt = now + expiresInSeconds * SECOND_MS;
  if (bounds.expiresAt === null || expiresAt <= bounds.expiresAt) return expiresAt;
  const message = 'expiresInSeconds: a new token may not outlive the token that makes it';
  throw new CandorError('FORBIDDEN', message, { field: 'expiresInSeconds' });
}
