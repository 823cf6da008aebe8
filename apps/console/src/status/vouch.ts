import { DOUBT_TEXT, doubtEvidence, type Doubt } from '../live/doubt.js';
import type { Health, Phase } from './appearance.js';

interface Claim {
  phase: Phase;
  lastKnownPhase: Phase | null;
  health: Health;
  reason: string | null;
  message: string;
  podsReady: number | null;
  staleAt: string | null;
}

export type Shown<T> = T & { doubt: Doubt | null };

/** The status as the page may show it: unknown, with its last known phase, unless the page can vouch for it. */
export function vouchFor<T extends Claim>(status: T, answerDoubt: Doubt | null, now: number): Shown<T> {
  const alreadyUnknown = status.phase === 'UNKNOWN' && status.health === 'UNKNOWN';
  const doubt = answerDoubt ?? (alreadyUnknown ? null : doubtEvidence(status.staleAt, now));
  // The server keeps the last count that it had, which would read as a claim about the present.
  if (doubt === null) return { ...status, doubt, podsReady: alreadyUnknown ? null : status.podsReady };
  return {
    ...status,
    doubt,
    phase: 'UNKNOWN',
    lastKnownPhase: status.phase === 'UNKNOWN' ? status.lastKnownPhase : status.phase,
    health: 'UNKNOWN',
    reason: doubt,
    message: DOUBT_TEXT[doubt],
    podsReady: null,
  };
}

export interface PhaseCount {
  phase: Phase;
  count: number;
}

export const totalOf = (counts: PhaseCount[]): number => counts.reduce((sum, { count }) => sum + count, 0);

export function vouchForCounts(counts: PhaseCount[], doubt: Doubt | null): PhaseCount[] {
  return doubt === null || counts.length === 0 ? counts : [{ phase: 'UNKNOWN', count: totalOf(counts) }];
}
