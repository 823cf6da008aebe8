import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { exportJWK, generateKeyPair, type JWTPayload, SignJWT } from 'jose';

/** An OpenID Connect provider on loopback: a discovery document, its keys, and tokens signed with them. */
export async function startIdentityProvider() {
  const { publicKey, privateKey } = await generateKeyPair('ES256');
  const keys = [{ ...(await exportJWK(publicKey)), kid: 'first', alg: 'ES256' }];
  const server = createServer((request, response) => {
    response.writeHead(provider.away ? 503 : 200, { 'content-type': 'application/json' });
    response.end(JSON.stringify(request.url === '/keys' ? { keys } : { issuer, jwks_uri: `${issuer}/keys` }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const issuer = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  const provider = {
    away: false,
    env: { CANDOR_OIDC_ISSUER: issuer, CANDOR_OIDC_AUDIENCE: 'candor' },
    sign(claims: JWTPayload, key: CryptoKey | Uint8Array = privateKey, header = {}) {
      const exp = Math.floor(Date.now() / 1000) + 3600;
      return new SignJWT({ iss: issuer, aud: 'candor', sub: 'user-1', exp, ...claims })
        .setProtectedHeader({ alg: 'ES256', kid: 'first', ...header })
        .sign(key);
    },
    close() {
      server.close().closeAllConnections();
    },
  };
  return provider;
}
