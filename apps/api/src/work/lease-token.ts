import { createHash, randomBytes } from 'node:crypto';
import { type LeaseProof, unknownLease } from '#domain/deployment/decide/lease';

const SECRET_BYTES = 18;
const TOKEN = /^([a-z0-9-]+\/[a-z0-9-]+\/[^/@]+)@(\d{1,9})\.(\d{1,9})\.([0-9a-f]{36})$/;

export const sha256 = (text: string): string => createHash('sha256').update(text).digest('hex');

/** Lease numbers can be guessed, so the token also holds a secret. */
export function newLeaseSecret(): { secret: string; secretHash: string } {
  const secret = randomBytes(SECRET_BYTES).toString('hex');
  return { secret, secretHash: sha256(secret) };
}

/** It names its stream, so that any API process can check it with no table of leases. */
export function encodeLeaseToken(
  deploymentId: string,
  lease: { revision: number; lease: number },
  secret: string,
): string {
  return Buffer.from(`${deploymentId}@${lease.revision}.${lease.lease}.${secret}`).toString('base64url');
}

export function decodeLeaseToken(token: string, field: string): LeaseProof & { deploymentId: string } {
  const [, deploymentId, revision, lease, secret] =
    TOKEN.exec(Buffer.from(token, 'base64url').toString()) ?? [];
  if (deploymentId === undefined || secret === undefined) throw unknownLease(field);
  return { deploymentId, revision: Number(revision), lease: Number(lease), secretHash: sha256(secret) };
}
