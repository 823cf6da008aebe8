import type { BlindSpot } from './report.js';
import type { ResourceObservation } from './resource.js';

/** Checksums have 48 bits, so that adding two is exact. They detect accidents, and resist no attacker. */
const MODULUS = 2 ** 48;
const WORD = 2 ** 32;
const { imul } = Math;

const wrapped = (sum: number): number => (sum < MODULUS ? sum : sum - MODULUS);

export const addChecksums = (one: number, other: number): number => wrapped(one + other);
export const subtractChecksum = (sum: number, part: number): number => wrapped(sum - part + MODULUS);

/**
 * The same for equal JSON values, whatever the order of their keys. Agents of every release are compared by it,
 * so it must never change.
 */
export function checksumOf(value: unknown): number {
  if (typeof value !== 'object' || value === null) return mix(String(value), 0);
  if (Array.isArray(value)) return value.reduce<number>((sum, item) => mix(',', sum + checksumOf(item)), 1);
  let sum = 0;
  for (const key in value) {
    const member = (value as Record<string, unknown>)[key];
    if (member !== undefined) sum = addChecksums(sum, mix(key, checksumOf(member)));
  }
  return mix('}', sum);
}

function mix(text: string, seed: number): number {
  let low = seed ^ 0x3c6ef372;
  let high = (seed / WORD) ^ 0x510e527f;
  // Two more rounds than characters, so that the last one reaches every bit.
  for (let index = 0; index < text.length + 2; index++) {
    low = imul(low ^ (index < text.length ? text.charCodeAt(index) : index), 0x2c1b3c6d);
    low ^= low >>> 15;
    high = imul(high ^ low, 0x297a2d39);
    high ^= high >>> 13;
    low ^= high;
  }
  return (high >>> 16) * WORD + (low >>> 0);
}

/** What counts of one deployment beside its pods, and whether those count. */
export interface Comparable {
  checksum: number;
  withPods: boolean;
}

/** It leaves out what lies in a blind spot: the server keeps that as it was last seen, and the agent may not. */
export function comparablePart(
  { namespace, name }: { namespace: string; name: string },
  resources: ResourceObservation[],
  blindSpots: BlindSpot[],
): Comparable {
  const isSeen = (kind: string): boolean => !blindSpots.some((spot) => spot.kind === kind);
  const seen = resources.filter(({ kind }) => isSeen(kind));
  if (!seen.some(({ role }) => role === 'workload')) return { checksum: 0, withPods: false };
  const sum = seen.map(checksumOf).reduce(addChecksums, checksumOf(blindSpots));
  return { checksum: mix(`${namespace}/${name}`, sum), withPods: isSeen('Pod') };
}

export const deploymentChecksum = ({ checksum, withPods }: Comparable, ofPods: number): number =>
  withPods ? addChecksums(checksum, ofPods) : checksum;

export const formatChecksum = (checksum: number): string => checksum.toString(16).padStart(12, '0');
