import { badInput } from '../errors.js';
import { isDeploymentName, isSlug } from '../identifiers.js';

/** Those of 0.1.0. No upgrade may give their holders another role, or an identity provider's groups one. */
export const FIRST_ROLES = ['VIEWER', 'DEPLOYER', 'OPERATOR', 'WORKER', 'AGENT', 'ADMIN'] as const;
export const ROLES = [...FIRST_ROLES, 'AUDITOR', 'METRICS', 'LOGS', 'CONTROLLER'] as const;
export type Role = (typeof ROLES)[number];

/** Each is `cluster`, `cluster/namespace` or a whole id, where a segment may end in `*`. Empty for no limit. */
export type Scopes = readonly string[];

export interface Principal {
  name: string;
  roles: readonly Role[];
  scopes: Scopes;
}

export const MAX_SCOPES = 100;

const IMPLIED: Record<Role, readonly Role[]> = {
  VIEWER: ['VIEWER'],
  DEPLOYER: ['VIEWER', 'DEPLOYER'],
  OPERATOR: ['VIEWER', 'DEPLOYER', 'OPERATOR'],
  WORKER: ['WORKER'],
  AGENT: ['AGENT'],
  ADMIN: FIRST_ROLES,
  AUDITOR: ['VIEWER', 'AUDITOR'],
  METRICS: ['METRICS'],
  LOGS: ['VIEWER', 'LOGS'],
  CONTROLLER: ['CONTROLLER'],
};

export function hasRole({ roles }: Pick<Principal, 'roles'>, role: Role): boolean {
  return roles.some((held) => IMPLIED[held].includes(role));
}

export function impliedRoles(roles: readonly Role[]): Role[] {
  return ROLES.filter((role) => hasRole({ roles }, role));
}

function matches(part: string, segment = ''): boolean {
  return part.endsWith('*') ? segment.startsWith(part.slice(0, -1)) : part === segment;
}

/** A `*` in `path`, or a segment that it lacks, is covered only by a `*` in the scope. */
function covers(scopes: Scopes, path: string): boolean {
  if (scopes.length === 0) return true;
  const segments = path.split('/');
  return scopes.some((scope) => scope.split('/').every((part, at) => matches(part, segments[at])));
}

export function coversDeployment(scopes: Scopes, id: string): boolean {
  return covers(scopes, id);
}

/** Whether the scopes hold all of the cluster. */
export function coversCluster(scopes: Scopes, cluster: string): boolean {
  return !cluster.includes('/') && covers(scopes, cluster);
}

/** Whether the scopes could hold any deployment of the cluster, or of one namespace in it. */
export function touchesCluster(scopes: Scopes, cluster: string, namespace?: string): boolean {
  const touches = (scope: string): boolean => {
    const [first = '', second = '*'] = scope.split('/');
    return matches(first, cluster) && (namespace === undefined || matches(second, namespace));
  };
  return scopes.length === 0 || scopes.some(touches);
}

/** Whether the cluster's name is no news to the scopes' holder. A `*` gives no right to learn every name. */
export function namesCluster(scopes: Scopes, cluster: string): boolean {
  return coversCluster(scopes, cluster) || scopes.some((scope) => scope.startsWith(`${cluster}/`));
}

/** Whether `outer` holds everything that `inner` could. */
export function coversScopes(outer: Scopes, inner: Scopes): boolean {
  return (inner.length === 0 ? ['*'] : inner).every((scope) => covers(outer, scope));
}

export function isScope(text: string): boolean {
  const checks = [isSlug, isSlug, isDeploymentName];
  return text.split('/').every((part, at) => checks[at]?.(part.replace(/\*$/, 'a')));
}

/** Gives each scope once and without trailing stars, and no scope at all where one of them matches everything. */
export function parseScopes(scopes: Scopes | null | undefined, field = 'scopes'): string[] {
  if (!scopes) return [];
  if (scopes.length > MAX_SCOPES) throw badInput(field, `at most ${MAX_SCOPES} are allowed`);
  const bad = scopes.find((scope) => !isScope(scope));
  if (bad !== undefined) {
    const quoted = JSON.stringify(bad.slice(0, 120));
    throw badInput(
      field,
      `${quoted} must be one to three id segments, each of which may end in *, such as prod, prod/shop or */acme-*`,
    );
  }
  const trimmed = scopes.map((scope) => scope.replace(/(\/\*)+$/, ''));
  return trimmed.includes('*') ? [] : [...new Set(trimmed)];
}
