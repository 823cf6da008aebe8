import { randomUUID } from 'node:crypto';
import {
  Command,
  CommandHandler,
  type ICommandHandler,
  type IQueryHandler,
  Query,
  QueryHandler,
} from '@nestjs/cqrs';
import { Authenticator, TOKENS_CHANNEL } from '#access/authenticator';
import { recordRevocation } from '#access/record-revocation';
import { type IssuedToken, TokenIssuer } from '#access/token-issuer';
import type { StoredToken } from '#access/token.entity';
import { TokenRepository } from '#access/token.repository';
import { Database } from '#database/database';
import { decideGrant, type GrantRequest } from '#domain/access/grant';
import { coversScopes } from '#domain/access/principal';
import { CandorError } from '#domain/errors';
import { DAY_MS } from '#domain/time';
import { Clock } from '#engine/clock';
import { Engine } from '#engine/engine';
import type { Caller } from './caller.js';

/** A platform may mint a short token for every visit, so ended ones cannot be listed for ever. */
const KEEP_ENDED_TOKENS_MS = 7 * DAY_MS;

export class CreateToken extends Command<IssuedToken> {
  constructor(
    readonly caller: Caller,
    readonly request: GrantRequest,
  ) {
    super();
  }
}

export class RevokeToken extends Command<StoredToken> {
  constructor(
    readonly caller: Caller,
    readonly id: string,
  ) {
    super();
  }
}

export class ListTokens extends Query<StoredToken[]> {
  constructor(readonly caller: Caller) {
    super();
  }
}

@CommandHandler(CreateToken)
export class CreateTokenHandler implements ICommandHandler<CreateToken> {
  constructor(
    private readonly clock: Clock,
    private readonly issuer: TokenIssuer,
    private readonly tokens: TokenRepository,
  ) {}

  async execute({ caller, request }: CreateToken): Promise<IssuedToken> {
    const now = this.clock.now();
    const { source, scopes, expiresAt } = caller.principal;
    // A provider's token expires within the hour, while the person's right to make tokens does not.
    const grant = decideGrant(request, { scopes, expiresAt: source === 'oidc' ? null : expiresAt }, now);
    await this.tokens.deleteEndedBefore(now - KEEP_ENDED_TOKENS_MS);
    const issued = await this.issuer.issue(randomUUID(), grant, caller.actor('USER'), caller.correlationId);
    if (!issued) throw new Error('A random token id was taken');
    return issued;
  }
}

@CommandHandler(RevokeToken)
export class RevokeTokenHandler implements ICommandHandler<RevokeToken> {
  constructor(
    private readonly database: Database,
    private readonly engine: Engine,
    private readonly tokens: TokenRepository,
    private readonly authenticator: Authenticator,
  ) {}

  async execute({ caller, id }: RevokeToken): Promise<StoredToken> {
    const token = await this.tokens.find({ id });
    if (!token || !coversScopes(caller.principal.scopes, token.scopes)) {
      throw new CandorError('NOT_FOUND', `No token has the id ${JSON.stringify(id.slice(0, 80))}`, {
        field: 'id',
      });
    }
    const revoked = { ...token, revokedAt: token.revokedAt ?? this.engine.clock.now() };
    await this.tokens.markRevoked(id, revoked.revokedAt);
    this.authenticator.forget();
    this.database.notify(TOKENS_CHANNEL);
    await recordRevocation(this.engine, revoked, {
      actor: caller.actor('USER'),
      correlationId: caller.correlationId,
    });
    return revoked;
  }
}

@QueryHandler(ListTokens)
export class ListTokensHandler implements IQueryHandler<ListTokens> {
  constructor(private readonly tokens: TokenRepository) {}

  async execute({ caller }: ListTokens): Promise<StoredToken[]> {
    const tokens = await this.tokens.list();
    return tokens.filter((token) => coversScopes(caller.principal.scopes, token.scopes));
  }
}
