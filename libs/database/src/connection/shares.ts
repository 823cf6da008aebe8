import { AsyncLocalStorage } from 'node:async_hooks';
import { Semaphore } from 'async-mutex';
import { CandorError } from '#domain/errors';

/** Whose queries these are. A `scan` is a read that counts, searches or fetches many rows. */
export interface Share {
  owner: string;
  kind: 'read' | 'scan' | 'write';
}

export interface ShareLimits {
  /** Connections for one owner, by kind. */
  each: Record<Share['kind'], number>;
  /** For the scans of all owners. */
  scans: number;
  /** For all owners. The rest of the pool is left to queries that have no owner. */
  all: number;
  waitMs: number;
}

const MAX_WAITING_QUERIES = 10_000;
const MIN_PAUSE_MS = 2;
const MAX_PAUSE_MS = 500;

const current = new AsyncLocalStorage<Share | null>();

/** The queries that `work` starts, now or later, take turns within `share`. With none they go straight to the pool. */
export function withShare<T>(share: Share | null, work: () => T): T {
  return current.run(share, work);
}

function busy(): CandorError {
  const message =
    "This token's queries are waiting too long for the database. Send fewer at once, or try again shortly.";
  return new CandorError('UNAVAILABLE', message, { reason: 'DATABASE_BUSY' });
}

/** An owner's backlog waits in a queue of its own, so only a few of its queries are ever ahead of another's. */
export class Shares {
  private readonly queues = new Map<string, { turns: Semaphore; queries: number }>();
  private readonly scans: Semaphore;
  private readonly all: Semaphore;

  constructor(private readonly limits: ShareLimits) {
    this.scans = new Semaphore(limits.scans);
    this.all = new Semaphore(limits.all);
  }

  run<T>(work: () => Promise<T>): Promise<T> {
    const share = current.getStore();
    // Work that holds a connection must not wait for a second turn: all turns could be held by such work.
    return share ? withShare(null, () => this.inTurn(share, work)) : work();
  }

  private async inTurn<T>({ owner, kind }: Share, work: () => Promise<T>): Promise<T> {
    const key = `${kind} ${owner}`;
    const queue = this.queues.get(key) ?? { turns: new Semaphore(this.limits.each[kind]), queries: 0 };
    if (queue.queries >= MAX_WAITING_QUERIES) throw busy();
    this.queues.set(key, queue);
    queue.queries++;
    const giveUpAt = performance.now() + this.limits.waitMs;
    const refuseIfLate = (): void => {
      if (performance.now() > giveUpAt) throw busy();
    };
    const query = (): Promise<T> =>
      this.all.runExclusive(() => {
        refuseIfLate();
        return work();
      });
    try {
      return await queue.turns.runExclusive(() => {
        refuseIfLate();
        return kind === 'scan' ? this.scan(query) : query();
      });
    } finally {
      if (--queue.queries === 0) this.queues.delete(key);
    }
  }

  /** A scan keeps its turn through a pause, so that all of them together leave half of the event loop free. */
  private async scan<T>(query: () => Promise<T>): Promise<T> {
    const [, release] = await this.scans.acquire();
    try {
      return await query();
    } finally {
      // By the next turn of the event loop, the rows have been worked on.
      const endedAtMs = performance.now();
      setImmediate(() => {
        const pauseMs = (performance.now() - endedAtMs) * this.limits.scans;
        if (pauseMs < MIN_PAUSE_MS) release();
        else setTimeout(release, Math.min(pauseMs, MAX_PAUSE_MS));
      });
    }
  }
}
