import type { Instant } from '#domain/time';

const REPAIRS_AT_FULL_PACE = 5;

/** Slows down when a deployment keeps drifting, since another controller is then undoing each repair. */
export class RepairPace {
  private readonly streaks = new Map<string, { repairs: number; lastAt: Instant }>();

  constructor(
    private readonly shortestMs: number,
    private readonly longestMs: number,
  ) {}

  note(deploymentId: string, at: Instant): void {
    this.streaks.set(deploymentId, { repairs: this.streak(deploymentId, at) + 1, lastAt: at });
  }

  delayMs(deploymentId: string, now: Instant): number {
    const doublings = Math.max(0, this.streak(deploymentId, now) - REPAIRS_AT_FULL_PACE);
    return Math.max(this.shortestMs, Math.min(this.shortestMs * 2 ** doublings, this.longestMs));
  }

  private streak(deploymentId: string, now: Instant): number {
    const streak = this.streaks.get(deploymentId);
    if (streak && now - streak.lastAt <= 2 * this.longestMs) return streak.repairs;
    this.streaks.delete(deploymentId);
    return 0;
  }
}
