import { type Stage, STAGES } from '../catalogue/vocabulary.js';
import type { Revision } from './revision.js';

export interface StageDuration {
  stage: Stage;
  revisions: number;
  medianMs: number;
  p95Ms: number;
}

/** How long revisions spent in each stage, over those that entered it. */
export function stageDurations(revisions: Pick<Revision, 'stages'>[]): StageDuration[] {
  return STAGES.flatMap((stage) => {
    const times = revisions
      .map(({ stages }) => stages.filter((stretch) => stretch.stage === stage))
      .filter((stretches) => stretches.length > 0)
      .map((stretches) => stretches.reduce((total, { from, to }) => total + (to ?? from) - from, 0))
      .sort((a, b) => a - b);
    const quantile = (share: number): number => times[Math.ceil(share * times.length) - 1] ?? 0;
    return times.length > 0
      ? [{ stage, revisions: times.length, medianMs: quantile(0.5), p95Ms: quantile(0.95) }]
      : [];
  });
}
