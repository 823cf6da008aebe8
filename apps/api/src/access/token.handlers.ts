import { randomUUID } from 'node:crypto';
import {
  Command,
  CommandHandler,
  type ICommandHandler,
  type IQueryHandler,
  Query,
  QueryHandler,
} from '@nestjs/cqrs';
import {
  deleteTokensEndedBefore,
  findToken,
  listTokens,
  markRevoked,
  type StoredToken,
} from '#database/operational/tokens';
import { decideGrant, type GrantRequest } from '#domain/access/grant';
import { coversScopes } from '#domain/access/principal';
import { CandorError } from '#domain/errors';
import { DAY_MS } from '#domain/time';
import { Host } from '#host/host';
import { Authenticator, TOKENS_CHANNEL } from './authenticator.js';
import type { Caller } from './caller.js';
import { type IssuedToken, issueToken } from './issue-token.js';
import { recordRevocation } from './record-revocation.js';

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
  constructor(private readonly host: Host) {}

  async execute({ caller, request }: CreateToken): Promise<IssuedToken> {
    const now = this.host.clock.now();
    const { source, scopes, expiresAt } = caller.principal;
    // A provider's token expires within the hour, while the person's right to make tokens does not.
    const grant = decideGrant(request, { scopes, expiresAt: source === 'oidc' ? null : expiresAt }, now);
    await deleteTokensEndedBefore(this.host.database, now - KEEP_ENDED_TOKENS_MS);
    const issued = await issueToken(
      this.host,
      randomUUID(),
      grant,
      caller.actor('USER'),
      caller.correlationId,
    );
    if (!issued) throw new Error('A random token id was taken');
    return issued;
  }
}

@CommandHandler(RevokeToken)
export class RevokeTokenHandler implements ICommandHandler<RevokeToken> {
  constructor(
    private readonly host: Host,
    private readonly authenticator: Authenticator,
  ) {}

  async execute({ caller, id }: RevokeToken): Promise<StoredToken> {
    const { database } = this.host;
    const token = await findToken(database, id);
    if (!token || !coversScopes(caller.principal.scopes, token.scopes)) {
      throw new CandorError('NOT_FOUND', `No token has the id ${JSON.stringify(id.slice(0, 80))}`, {
        field: 'id',
      });
    }
    const revoked = { ...token, revokedAt: token.revokedAt ?? this.host.clock.now() };
    await markRevoked(database, id, revoked.revokedAt);
    this.authenticator.forget();
    database.notify(TOKENS_CHANNEL);
    await recordRevocation(this.host, revoked, {
      actor: caller.actor('USER'),
      correlationId: caller.correlationId,
    });
    return revoked;
  }
}

@QueryHandler(ListTokens)
export class ListTokensHandler implements IQueryHandler<ListTokens> {
  constructor(private readonly host: Host) {}

  async execute({ caller }: ListTokens): Promise<StoredToken[]> {
    const tokens = await listTokens(this.host.database);
    return tokens.filter((token) => coversScopes(caller.principal.scopes, token.scopes));
  }
}
