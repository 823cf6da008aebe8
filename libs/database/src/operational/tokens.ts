import type { Role } from '#domain/access/principal';
import type { Instant } from '#domain/time';
import type { Sql } from '../database.js';

export interface StoredToken {
  id: string;
  name: string;
  roles: Role[];
  scopes: string[];
  createdAt: Instant;
  createdBy: string;
  expiresAt: Instant | null;
  revokedAt: Instant | null;
}

/** One fixed id, so that of several replicas that start together only one makes the first token. */
export const FIRST_TOKEN_ID = '00000000-0000-4000-8000-000000000001';

const instant = (column: string): string => `(extract(epoch FROM ${column}) * 1000)::bigint`;
const date = (at: Instant | null): Date | null => (at === null ? null : new Date(at));

const COLUMNS = `id, name, roles, scopes, ${instant('created_at')} AS "createdAt", created_by AS "createdBy",
  ${instant('expires_at')} AS "expiresAt", ${instant('revoked_at')} AS "revokedAt"`;

/** Gives false when the id is taken. */
export async function insertToken(sql: Sql, token: StoredToken, secretHash: string): Promise<boolean> {
  const { id, name, roles, scopes, createdAt, createdBy, expiresAt } = token;
  const rows = await sql.query(
    `INSERT INTO tokens (id, secret_hash, name, roles, scopes, created_at, created_by, expires_at)
     VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT (id) DO NOTHING RETURNING id`,
    [id, secretHash, name, roles, scopes, date(createdAt), createdBy, date(expiresAt)],
  );
  return rows.length > 0;
}

export async function findTokenByHash(sql: Sql, secretHash: string): Promise<StoredToken | undefined> {
  return (
    await sql.query<StoredToken>(`SELECT ${COLUMNS} FROM tokens WHERE secret_hash = $1`, [secretHash])
  )[0];
}

export async function findToken(sql: Sql, id: string): Promise<StoredToken | undefined> {
  return (await sql.query<StoredToken>(`SELECT ${COLUMNS} FROM tokens WHERE id = $1`, [id]))[0];
}

export function listTokens(sql: Sql): Promise<StoredToken[]> {
  return sql.query<StoredToken>(`SELECT ${COLUMNS} FROM tokens ORDER BY created_at, id`);
}

export async function revokedAmong(sql: Sql, ids: string[]): Promise<Set<string>> {
  const rows = await sql.query<{ id: string }>(
    'SELECT id FROM tokens WHERE id = ANY($1) AND revoked_at IS NOT NULL',
    [ids],
  );
  return new Set(rows.map(({ id }) => id));
}

/** A token that was revoked already keeps its first time. */
export async function markRevoked(sql: Sql, id: string, at: Instant): Promise<void> {
  await sql.query('UPDATE tokens SET revoked_at = $2 WHERE id = $1 AND revoked_at IS NULL', [id, date(at)]);
}

export async function deleteToken(sql: Sql, id: string): Promise<void> {
  await sql.query('DELETE FROM tokens WHERE id = $1', [id]);
}

/** The first token's row stays for good: without it, the next start would make another. */
export async function deleteTokensEndedBefore(sql: Sql, before: Instant): Promise<void> {
  await sql.query('DELETE FROM tokens WHERE least(expires_at, revoked_at) < $1 AND id <> $2', [
    date(before),
    FIRST_TOKEN_ID,
  ]);
}
