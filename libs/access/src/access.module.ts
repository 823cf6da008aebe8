import { Module } from '@nestjs/common';
import { Authenticator } from './authenticator.js';
import { TokenIssuer } from './token-issuer.js';
import { TokenRepository } from './token.repository.js';

@Module({
  providers: [Authenticator, TokenIssuer, TokenRepository],
  exports: [Authenticator, TokenIssuer, TokenRepository],
})
export class AccessModule {}
