import type { Principal } from '#domain/access/principal';
import type { Instant } from '#domain/time';

/** Whom a bearer token proved. */
export interface Identity extends Principal {
  /** A token of the tokens table, `CANDOR_ADMIN_TOKEN`, or a token of the identity provider. */
  source: 'stored' | 'setting' | 'oidc';
  /** Tells one token from another of the same name. Limits are counted by it. */
  id: string;
  expiresAt: Instant | null;
}
