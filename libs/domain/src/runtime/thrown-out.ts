import type { Instant } from '../time.js';
import { describePod } from './raw-text.js';
import type { TrackedPod } from './tracked-pod.js';

/** What the rules need of a pod that its node refused or ended. */
export interface ThrownOut {
  uid: string;
  workloadUid: string;
  templateKey: string;
  word: string;
  bornAt: Instant;
  eventId: string;
  rawText: string | null;
}

const MAX_REMEMBERED = 10;

export function thrownOut({ pod, eventId }: TrackedPod): ThrownOut {
  const { uid, workloadUid, templateKey, ended, createdAt = 0 } = pod;
  const word = ended?.word ?? '';
  return { uid, workloadUid, templateKey, word, bornAt: createdAt, eventId, rawText: describePod(pod) };
}

export const withThrownOut = (known: ThrownOut[], tracked: TrackedPod): ThrownOut[] =>
  [...known, thrownOut(tracked)].slice(-MAX_REMEMBERED);
