import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { Logger } from '#config/logger';
import { Settings } from '#config/settings';
import { Database } from '#database/database';
import { SECOND_MS } from '#domain/time';
import { Clock } from '#engine/clock';
import type { Identity } from './identity.js';
import { readOidcSettings } from './oidc-settings.js';
import { OidcVerifier } from './oidc.js';
import { tokenExpired, tokenRevoked, unauthenticated } from './refusals.js';
import { hashSecret, looksLikeSecret } from './secrets.js';
import { TokenRepository } from './token.repository.js';

export const TOKENS_CHANNEL = 'tokens';

/** How long a revoked token could still work on a replica that missed the notice. */
export const TOKEN_RECHECK_MS = SECOND_MS;
const MAX_REMEMBERED_TOKENS = 10_000;

const SETTING_ADMIN: Identity = {
  source: 'setting',
  id: 'setting:admin',
  name: 'admin',
  roles: ['ADMIN'],
  scopes: [],
  expiresAt: null,
};

/** Turns an `Authorization` value into an identity. A busy token costs one hash per request. */
@Injectable()
export class Authenticator implements OnModuleDestroy {
  private readonly recent = new LRUCache<string, Promise<Identity>>({
    max: MAX_REMEMBERED_TOKENS,
    ttl: TOKEN_RECHECK_MS,
    ttlResolution: 0,
  });
  private readonly adminHash: string | undefined;
  private readonly oidc: OidcVerifier | null;
  readonly onModuleDestroy: () => void;

  constructor(
    private readonly clock: Clock,
    private readonly tokens: TokenRepository,
    database: Database,
    logger: Logger,
    { adminToken, env }: Settings,
  ) {
    const oidc = readOidcSettings(env);
    this.adminHash = adminToken && hashSecret(adminToken);
    this.oidc = oidc && new OidcVerifier(oidc, logger);
    this.onModuleDestroy = database.listen(TOKENS_CHANNEL, () => this.forget());
  }

  async authenticate(authorization: string | undefined): Promise<Identity> {
    const secret = /^Bearer +(\S+) *$/i.exec(authorization ?? '')?.[1];
    if (!secret) throw unauthenticated('TOKEN_MISSING', 'Send a token, as "Authorization: Bearer TOKEN"');
    // Comparing hashes, not secrets, keeps the comparison's timing from telling anything.
    const secretHash = hashSecret(secret);
    if (secretHash === this.adminHash) return SETTING_ADMIN;

    const identity = await (this.recent.get(secretHash) ?? this.remember(secret, secretHash));
    if (identity.expiresAt !== null && identity.expiresAt <= this.clock.now()) throw tokenExpired();
    return identity;
  }

  forget(): void {
    this.recent.clear();
  }

  private remember(secret: string, secretHash: string): Promise<Identity> {
    const identity = this.identify(secret, secretHash);
    this.recent.set(secretHash, identity);
    identity.catch(() => this.recent.delete(secretHash));
    return identity;
  }

  private async identify(secret: string, secretHash: string): Promise<Identity> {
    if (this.oidc && secret.split('.').length === 3) return this.oidc.verify(secret);
    const token = looksLikeSecret(secret) ? await this.tokens.find({ secretHash }) : null;
    if (!token) throw unauthenticated('TOKEN_UNKNOWN', 'This server does not know the token');
    if (token.revokedAt !== null) throw tokenRevoked();
    const { id, name, roles, scopes, expiresAt } = token;
    return { source: 'stored', id, name, roles, scopes, expiresAt };
  }
}
