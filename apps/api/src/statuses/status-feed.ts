import { Injectable } from '@nestjs/common';
import { Logger } from '#config/logger';
import { Database } from '#database/database';
import { CandorError } from '#domain/errors';
import { freshnessOf, isProjectorStalled, type SourceAges } from '#domain/freshness/freshness';
import type { PresentedStatus } from '#domain/freshness/present';
import { Engine } from '#engine/engine';
import type { ProjectedAges } from '#engine/read-models';
import { type FeedCursor, feedCursorAfter, readChanges } from '#read-models/statuses/changes-feed';
import { PROJECTED_CHANNEL } from '#read-models/statuses/schema';
import type { Selection } from '#read-models/statuses/status-filter';
import { leaseExpiredBetween, presentAt } from '#read-models/statuses/statuses';
import { pause } from '#timing/pause';
import { Wakeup } from '#timing/wakeup';
import { Subscriber, type Sweep } from './subscriber.js';

/** Going stale writes nothing, so it is polled for. A subscriber is told this late at most. */
const POLL_MS = 200;
const PAGE_CHANGES = 1000;
/** Of the time, at most. Every confirmation wakes the feed, which reads every cluster, so the work grows as their square. */
const AGES_SHARE = 1 / 4;

/** Follows the read models once for all of this process's subscriptions, and only while there are any. */
@Injectable()
export class StatusFeed {
  private readonly subscribers = new Set<Subscriber>();
  private following: Promise<{ ages: ProjectedAges }> | null = null;

  constructor(
    private readonly database: Database,
    private readonly engine: Engine,
    private readonly logger: Logger,
  ) {}

  /** Once it resolves, no change is missed. */
  async subscribe(
    interest: Omit<Selection, 'ages'>,
    signal: AbortSignal,
  ): Promise<AsyncGenerator<PresentedStatus>> {
    const subscriber: Subscriber = new Subscriber(this.database, interest, () => latest.ages);
    this.subscribers.add(subscriber);
    const leave = (): boolean => this.subscribers.delete(subscriber);
    if (signal.aborted) leave();
    else signal.addEventListener('abort', leave, { once: true });
    const latest = await (this.following ??= this.start());
    return subscriber.statuses(signal);
  }

  private async start(): Promise<{ ages: ProjectedAges }> {
    try {
      const latest = { ages: await this.engine.readAges() };
      void this.follow(latest);
      return latest;
    } catch (error) {
      this.failAll(error);
      throw error;
    }
  }

  private async follow(latest: { ages: ProjectedAges }): Promise<void> {
    const wakeup = new Wakeup();
    const stopListening = this.database.listen(PROJECTED_CHANNEL, wakeup.wake);
    try {
      while (this.subscribers.size > 0) {
        const [before, startedAt] = [latest.ages, performance.now()];
        const now = (latest.ages = await this.engine.readAges());
        const nextAt = startedAt + Math.min((performance.now() - startedAt) / AGES_SHARE, POLL_MS);
        await this.sendChanges(feedCursorAfter(before.position), now);
        await this.sendStaleness(before, now);
        await wakeup.wait(POLL_MS);
        if (nextAt > performance.now()) await pause(nextAt - performance.now());
      }
      this.following = null;
    } catch (error) {
      this.failAll(error);
    } finally {
      stopListening();
    }
  }

  /** A subscription that stayed open and quiet without a database would let its last status look current. */
  private failAll(err: unknown): void {
    if (!(err instanceof CandorError)) this.logger.error({ err }, 'The status feed failed');
    const error = new CandorError('UNAVAILABLE', 'Statuses cannot be read now. Subscribe again');
    for (const subscriber of this.subscribers) subscriber.fail(error);
    this.subscribers.clear();
    this.following = null;
  }

  private async sendChanges(from: FeedCursor, ages: ProjectedAges): Promise<void> {
    let after: FeedCursor | undefined = from.position < (ages.position ?? '') ? from : undefined;
    while (after) {
      const changes = await readChanges(this.database, after, {
        limit: PAGE_CHANGES,
        through: ages.position,
      });
      for (const { status, previous } of changes) {
        const presented = presentAt(ages, status);
        for (const subscriber of this.subscribers) subscriber.offer(presented, previous);
      }
      after = changes[PAGE_CHANGES - 1];
    }
  }

  private async sendStaleness(before: ProjectedAges, now: ProjectedAges): Promise<void> {
    for (const sweep of sweepsBetween(before, now)) {
      for (const subscriber of this.subscribers) subscriber.sweep(sweep);
    }
    for (const status of await leaseExpiredBetween(this.database, before.now, now.now)) {
      for (const subscriber of this.subscribers) subscriber.offer(presentAt(now, status), status);
    }
  }
}

function sweepsBetween(before: ProjectedAges, now: ProjectedAges): Sweep[] {
  const rebuilt = before.rulesVersion !== null && before.rulesVersion !== now.rulesVersion;
  if (rebuilt || (now.position ?? '') < (before.position ?? '')) return [{ cluster: null, before: null }];
  if (isProjectorStalled(before) !== isProjectorStalled(now)) return [{ cluster: null, before }];
  const staleness = (ages: SourceAges, cluster: string): string | undefined =>
    freshnessOf(ages, cluster).clusterStaleness?.reason;
  return [...now.clusters.keys()]
    .filter((cluster) => staleness(before, cluster) !== staleness(now, cluster))
    .map((cluster) => ({ cluster, before }));
}
