import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { Settings } from '#config/settings';
import { type Interest, interestKey, WorkerRepository } from '#database/operational/worker.repository';
import { HOUR_MS, type Instant } from '#domain/time';
import type { WorkersAlive } from '#domain/work/queue';
import { Clock } from '#engine/clock';

const INTERESTS_REMEMBERED = 10_000;
/** A worker counts as alive for up to this share of the `noWorker` deadline after its last call. */
const SLACK_OF_DEADLINE = 0.25;

/** Which workers are alive, to tell a queue that is busy from one that nobody serves. */
@Injectable()
export class WorkerPresence {
  private readonly storedUntil = new LRUCache<string, Instant>({ max: INTERESTS_REMEMBERED });
  private tidiedAt: Instant = 0;

  constructor(
    private readonly clock: Clock,
    private readonly settings: Settings,
    private readonly workers: WorkerRepository,
  ) {}

  /** `until` is the end of the worker's wait or lease. Most calls write nothing. */
  async note(interest: Interest, until: Instant): Promise<void> {
    const slackMs = Math.ceil(this.settings.deadlines.noWorker * SLACK_OF_DEADLINE);
    const key = interestKey(interest);
    if ((this.storedUntil.get(key) ?? 0) >= until + slackMs / 2) return;
    await this.workers.noteAlive(interest, until + slackMs);
    this.storedUntil.set(key, until + slackMs);
    if (this.clock.now() - this.tidiedAt < HOUR_MS) return;
    this.tidiedAt = this.clock.now();
    await this.workers.forgetOld(this.tidiedAt);
  }

  async aliveFor(deploymentId: string): Promise<WorkersAlive> {
    return (await this.workers.live(this.clock.now()))(deploymentId);
  }
}
