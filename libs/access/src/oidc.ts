import {
  createRemoteJWKSet,
  customFetch,
  errors,
  jwtVerify,
  type JWTPayload,
  type JWTVerifyGetKey,
} from 'jose';
import type { Logger } from '#config/logger';
import { isAgentRole, isOneCluster } from '#domain/access/grant';
import { isScope, parseScopes } from '#domain/access/principal';
import { CandorError } from '#domain/errors';
import { printable } from '#domain/text/printable';
import { SECOND_MS } from '#domain/time';
import type { Identity } from './identity.js';
import { isTrustedUrl, type OidcSettings } from './oidc-settings.js';
import { fetchFromProvider, PROVIDER_TIMEOUT_MS } from './provider-fetch.js';
import { tokenExpired, unauthenticated } from './refusals.js';

/** The least time between two fetches of the keys, which a token with an unknown key id asks for. */
const KEYS_COOLDOWN_MS = 5 * SECOND_MS;
/** For a provider whose clock runs ahead. It does not put off expiry. */
const CLOCK_TOLERANCE_SECONDS = 60;
const MAX_NAME_CHARACTERS = 200;

export class OidcVerifier {
  private keys: Promise<JWTVerifyGetKey> | undefined;

  constructor(
    private readonly settings: OidcSettings,
    private readonly logger: Logger,
  ) {}

  async verify(token: string): Promise<Identity> {
    const { payload } = await jwtVerify(token, this.keyFor, {
      issuer: this.settings.issuer,
      audience: this.settings.audiences,
      requiredClaims: ['exp', 'sub'],
      clockTolerance: CLOCK_TOLERANCE_SECONDS,
    }).catch((error: Error) => {
      if (error instanceof CandorError) throw error;
      if (error instanceof errors.JWTExpired) throw tokenExpired();
      throw unauthenticated('TOKEN_INVALID', `The token was refused: ${error.message}`);
    });
    return identityOf(payload, this.settings);
  }

  /** Tells a token that no key fits, which is the caller's fault, from a provider that is away. */
  private readonly keyFor: JWTVerifyGetKey = async (header, token) => {
    try {
      this.keys ??= this.findKeys().catch((error: unknown) => {
        this.keys = undefined;
        throw error;
      });
      const keys = await this.keys;
      return await keys(header, token);
    } catch (err) {
      const callersFaults = [
        errors.JWKSNoMatchingKey,
        errors.JWKSMultipleMatchingKeys,
        errors.JOSENotSupported,
      ];
      if (callersFaults.some((fault) => err instanceof fault)) throw err;
      this.logger.warn({ err }, "Could not fetch the identity provider's keys");
      throw new CandorError('UNAVAILABLE', "The identity provider's keys could not be fetched; try again", {
        reason: 'IDENTITY_PROVIDER',
      });
    }
  };

  private async findKeys(): Promise<JWTVerifyGetKey> {
    const url = this.settings.jwksUrl ?? (await discoverKeys(this.settings.issuer));
    return createRemoteJWKSet(new URL(url), {
      timeoutDuration: PROVIDER_TIMEOUT_MS,
      cooldownDuration: KEYS_COOLDOWN_MS,
      [customFetch]: fetchFromProvider,
    });
  }
}

async function discoverKeys(issuer: string): Promise<string> {
  const url = `${issuer.replace(/\/$/, '')}/.well-known/openid-configuration`;
  const response = await fetchFromProvider(url, {
    redirect: 'error',
    signal: AbortSignal.timeout(PROVIDER_TIMEOUT_MS),
  });
  if (!response.ok) throw new Error(`${url} answered ${response.status}`);
  const { jwks_uri: keysUrl } = (await response.json()) as { jwks_uri?: unknown };
  if (typeof keysUrl === 'string' && isTrustedUrl(keysUrl)) return keysUrl;
  throw new Error(`${url} names no https jwks_uri`);
}

function identityOf(claims: JWTPayload, settings: OidcSettings): Identity {
  const given = claim(claims, settings.rolesClaim);
  // Some providers give a lone group as a string, and its name may hold commas.
  const held = [given, ...words(given)];
  const roles = settings.roleMap.filter(([value]) => held.includes(value)).map(([, role]) => role);
  if (roles.length === 0) throw noGrant(`its "${settings.rolesClaim}" claim gives no role`);

  const claimed = words(claim(claims, settings.scopesClaim));
  if (!claimed.every(isScope)) throw noGrant(`its "${settings.scopesClaim}" claim holds a malformed scope`);
  // An empty claim is no grant of everything, so only an absent one takes the default.
  const unclaimed = claim(claims, settings.scopesClaim) === undefined ? settings.defaultScopes : null;
  const scopes = claimed.length > 0 ? parseScopes(claimed, settings.scopesClaim) : unclaimed;
  if (scopes === null) throw noGrant(`its "${settings.scopesClaim}" claim gives no scope`);
  if (roles.some(isAgentRole) && !isOneCluster(scopes)) throw noGrant("an agent's scope must be one cluster");

  const name = claim(claims, settings.nameClaim);
  return {
    source: 'oidc',
    id: `oidc:${claims.sub}`,
    name: printable(
      String(typeof name === 'string' && name ? name : claims.sub).slice(0, MAX_NAME_CHARACTERS),
    ),
    roles,
    scopes,
    expiresAt: (claims.exp ?? 0) * SECOND_MS,
  };
}

function noGrant(why: string): CandorError {
  return new CandorError('FORBIDDEN', `The token is genuine, but ${why}`, { reason: 'NO_GRANT' });
}

/** A claim's own name wins, since one named by a URL has dots too. Otherwise dots go into nested claims. */
function claim(claims: JWTPayload, name: string): unknown {
  if (Object.hasOwn(claims, name)) return claims[name];
  return name.split('.').reduce<unknown>((value, key) => (value as JWTPayload | undefined)?.[key], claims);
}

/** Providers give a list either as an array or as one string with spaces. */
function words(value: unknown): string[] {
  if (typeof value === 'string') return value.split(/[\s,]+/).filter(Boolean);
  return Array.isArray(value) ? value.filter((item) => typeof item === 'string') : [];
}
