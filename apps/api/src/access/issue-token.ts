import { deleteToken, FIRST_TOKEN_ID, insertToken, type StoredToken } from '#database/operational/tokens';
import type { Grant } from '#domain/access/grant';
import type { Actor } from '#domain/events/envelope';
import type { Host } from '#host/host';
import { hashSecret, newSecret } from './secrets.js';

export type IssuedToken = StoredToken & { token: string };

/** Gives null when the id is taken. */
export async function issueToken(
  host: Host,
  id: string,
  grant: Grant,
  actor: Actor,
  correlationId?: string,
): Promise<IssuedToken | null> {
  const token = newSecret();
  const stored = { id, ...grant, createdAt: host.clock.now(), createdBy: actor.name, revokedAt: null };
  if (!(await insertToken(host.database, stored, hashSecret(token)))) return null;
  try {
    await host.audit('access', { type: 'TokenCreated', data: { id, ...grant } }, actor, correlationId);
  } catch (error) {
    // The log may be another store, so the two writes share no transaction. Nobody has seen the secret yet.
    await deleteToken(host.database, id);
    throw error;
  }
  return { ...stored, token };
}

/** The secret of the first admin token, for the one process that ever makes it. */
export async function issueFirstToken(host: Host): Promise<string | null> {
  if (host.settings.adminToken) return null;
  const grant: Grant = { name: 'admin', roles: ['ADMIN'], scopes: [], expiresAt: null };
  const issued = await issueToken(host, FIRST_TOKEN_ID, grant, { kind: 'SYSTEM', name: 'first start' });
  return issued?.token ?? null;
}
