import { Injectable } from '@nestjs/common';
import { Logger } from '#config/logger';
import { Database } from '#database/database';
import type { CandorError } from '#domain/errors';
import { Clock } from '#engine/clock';
import { TOKEN_RECHECK_MS, TOKENS_CHANNEL } from './authenticator.js';
import type { Identity } from './identity.js';
import { shuttingDown, tokenExpired, tokenRevoked } from './refusals.js';
import { TokenRepository } from './token.repository.js';

interface Session {
  identity: Identity;
  end(why: CandorError): void;
}

/** The sockets and long polls that are open. Each ends when its token does, or when the server shuts down. */
@Injectable()
export class Sessions {
  private readonly open = new Set<Session>();
  private readonly timer = setInterval(() => this.review(), TOKEN_RECHECK_MS).unref();
  private readonly stopListening: () => void;
  private checking = false;
  closing = false;

  constructor(
    private readonly clock: Clock,
    private readonly logger: Logger,
    private readonly tokens: TokenRepository,
    database: Database,
  ) {
    this.stopListening = database.listen(TOKENS_CHANNEL, () => this.review());
  }

  /** Returns how to let go of a session that ended by itself. */
  hold(identity: Identity, end: Session['end']): () => void {
    const session = { identity, end };
    if (this.closing) end(shuttingDown());
    else this.open.add(session);
    return () => this.open.delete(session);
  }

  close(): void {
    this.closing = true;
    clearInterval(this.timer);
    this.stopListening();
    this.endWhere(() => true, shuttingDown);
  }

  private review(): void {
    const now = this.clock.now();
    this.endWhere(({ expiresAt }) => expiresAt !== null && expiresAt <= now, tokenExpired);
    if (!this.checking) void this.endRevoked();
  }

  private async endRevoked(): Promise<void> {
    const stored = [...this.open].filter(({ identity }) => identity.source === 'stored');
    if (stored.length === 0) return;
    this.checking = true;
    try {
      const ids = new Set(stored.map(({ identity }) => identity.id));
      const revoked = await this.tokens.revokedAmong([...ids]);
      this.endWhere(({ id }) => revoked.has(id), tokenRevoked);
    } catch (err) {
      // Subscribers stay while the database is away: they must be told that their statuses went stale.
      this.logger.debug({ err }, 'Could not check for revoked tokens');
    } finally {
      this.checking = false;
    }
  }

  private endWhere(matches: (identity: Identity) => boolean, why: () => CandorError): void {
    for (const session of this.open) {
      if (!matches(session.identity)) continue;
      this.open.delete(session);
      session.end(why());
    }
  }
}
