import { Module } from '@nestjs/common';
import { AccessResolver } from './access.resolver.js';
import { CreateTokenHandler, ListTokensHandler, RevokeTokenHandler } from './token.handlers.js';

@Module({ providers: [AccessResolver, CreateTokenHandler, RevokeTokenHandler, ListTokensHandler] })
export class AccessModule {}
