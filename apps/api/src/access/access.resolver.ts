import { CommandBus, QueryBus } from '@nestjs/cqrs';
import { Args, Mutation, Query, Resolver } from '@nestjs/graphql';
import { impliedRoles } from '#domain/access/principal';
import type { CreatedToken, Token, TokenInput, Viewer } from '../graphql/schema.generated.js';
import { Caller, CurrentCaller } from './caller.js';
import { CreateToken, ListTokens, RevokeToken } from './token.handlers.js';

@Resolver()
export class AccessResolver {
  constructor(
    private readonly commands: CommandBus,
    private readonly queries: QueryBus,
  ) {}

  @Query()
  viewer(@CurrentCaller() caller: Caller): Viewer {
    const { name, roles, scopes, expiresAt } = caller.principal;
    return { name, roles: impliedRoles(roles), scopes: [...scopes], expiresAt };
  }

  @Query()
  tokens(@CurrentCaller() caller: Caller): Promise<Token[]> {
    return this.queries.execute(new ListTokens(caller));
  }

  @Mutation()
  createToken(@CurrentCaller() caller: Caller, @Args('input') input: TokenInput): Promise<CreatedToken> {
    return this.commands.execute(new CreateToken(caller, input));
  }

  @Mutation()
  revokeToken(@CurrentCaller() caller: Caller, @Args('id') id: string): Promise<Token> {
    return this.commands.execute(new RevokeToken(caller, id));
  }
}
