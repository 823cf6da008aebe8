import { Injectable } from '@nestjs/common';
import { SECOND_MS } from '#domain/time';
import { BATCH_EVENTS } from '#engine/fold/status-fold';

/** Tells work that can wait when the statuses are behind, as in a cluster's first sync. */
@Injectable()
export class Bursts {
  private behindAt = -Infinity;

  /** A steady stream that the statuses keep up with is no burst, or the work that waits would fall ever further behind. */
  projected(events: number): void {
    if (events >= BATCH_EVENTS) this.behindAt = performance.now();
  }

  get underWay(): boolean {
    return performance.now() - this.behindAt < SECOND_MS;
  }
}
