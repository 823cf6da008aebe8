import { Injectable } from '@nestjs/common';
import { Settings } from '#config/settings';
import type { Grant } from '#domain/access/grant';
import type { Actor } from '#domain/events/envelope';
import { Engine } from '#engine/engine';
import { hashSecret, newSecret } from './secrets.js';
import type { StoredToken } from './token.entity.js';
import { FIRST_TOKEN_ID, TokenRepository } from './token.repository.js';

export type IssuedToken = StoredToken & { token: string };

@Injectable()
export class TokenIssuer {
  constructor(
    private readonly engine: Engine,
    private readonly settings: Settings,
    private readonly tokens: TokenRepository,
  ) {}

  /** Gives null when the id is taken. */
  async issue(id: string, grant: Grant, actor: Actor, correlationId?: string): Promise<IssuedToken | null> {
    const token = newSecret();
    const stored = {
      id,
      ...grant,
      createdAt: this.engine.clock.now(),
      createdBy: actor.name,
      revokedAt: null,
    };
    if (!(await this.tokens.insert(stored, hashSecret(token)))) return null;
    try {
      await this.engine.audit(
        'access',
        { type: 'TokenCreated', data: { id, ...grant } },
        actor,
        correlationId,
      );
    } catch (error) {
      // The log may be another store, so the two writes share no transaction. Nobody has seen the secret yet.
      await this.tokens.delete(id);
      throw error;
    }
    return { ...stored, token };
  }

  /** The secret of the first admin token, for the one process that ever makes it. */
  async issueFirst(): Promise<string | null> {
    if (this.settings.adminToken) return null;
    const grant: Grant = { name: 'admin', roles: ['ADMIN'], scopes: [], expiresAt: null };
    return (await this.issue(FIRST_TOKEN_ID, grant, { kind: 'SYSTEM', name: 'first start' }))?.token ?? null;
  }
}
