import { hash, randomBytes } from 'node:crypto';

/** The prefix lets secret scanners, and the logger, recognise a token. */
const SECRET = /^candor_[\w-]{43}$/;

export const newSecret = (): string => `candor_${randomBytes(32).toString('base64url')}`;
export const looksLikeSecret = (text: string): boolean => SECRET.test(text);

/** A fast hash is enough: 256 random bits cannot be guessed, however quick each guess. */
export const hashSecret = (secret: string): string => hash('sha256', secret);
