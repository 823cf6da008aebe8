import { CandorError } from '#domain/errors';

export function unauthenticated(reason: string, message: string): CandorError {
  return new CandorError('UNAUTHENTICATED', message, { reason });
}

export const tokenExpired = (): CandorError => unauthenticated('TOKEN_EXPIRED', 'The token has expired');
export const tokenRevoked = (): CandorError => unauthenticated('TOKEN_REVOKED', 'The token was revoked');

export function shuttingDown(): CandorError {
  return new CandorError('UNAVAILABLE', 'The server is shutting down; try again', {
    reason: 'SHUTTING_DOWN',
  });
}
