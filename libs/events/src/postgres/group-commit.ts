import { AsyncLocalStorage } from 'node:async_hooks';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { CandorError } from '#domain/errors';
import type { EncodedAppend } from '../codec/encode-append.js';
import type { Appended } from '../event-log.js';

const MAX_GROUP_BYTES = 2_000_000;

/** Null for an append whose expected version was wrong. */
export type Outcome = Appended | null;
/** Commits appends to distinct streams together, and gives their outcomes in order. */
export type Commit = (appends: EncodedAppend[]) => Promise<Outcome[]>;

interface Waiting extends PromiseWithResolvers<Outcome> {
  append: EncodedAppend;
}

/** Keeps one commit in flight. Whatever arrives meanwhile shares the next, in order of arrival. */
export class GroupCommit {
  private readonly queue: Waiting[] = [];
  private draining: Promise<void> | null = null;
  /** A group belongs to no caller, so it must not wait in the share of connections of the one that began it. */
  private readonly apartFromCallers = AsyncLocalStorage.snapshot();

  constructor(private readonly commit: Commit) {}

  submit(append: EncodedAppend): Promise<Outcome> {
    const waiting = { append, ...Promise.withResolvers<Outcome>() };
    this.queue.push(waiting);
    this.draining ??= this.apartFromCallers(() => this.drain());
    return waiting.promise;
  }

  async idle(): Promise<void> {
    await this.draining;
  }

  private async drain(): Promise<void> {
    while (this.queue.length > 0) {
      // Lets the writers that were just answered join this group.
      await nextTurn();
      await this.run(this.takeGroup());
    }
    this.draining = null;
  }

  /** A second append to a stream depends on the first one's outcome, so it starts the next group. */
  private takeGroup(): Waiting[] {
    const streams = new Set<string>();
    let bytes = 0;
    for (const { append } of this.queue) {
      bytes += append.bytes;
      if (streams.has(append.stream) || bytes > MAX_GROUP_BYTES) break;
      streams.add(append.stream);
    }
    return this.queue.splice(0, streams.size);
  }

  private async run(group: Waiting[]): Promise<void> {
    try {
      const outcomes = await this.commit(group.map(({ append }) => append));
      group.forEach(({ resolve }, index) => resolve(outcomes[index] ?? null));
    } catch (error) {
      if (error instanceof CandorError && error.code === 'UNAVAILABLE') {
        // Those behind would each wait out a timeout of their own.
        for (const { reject } of [...group, ...this.queue.splice(0)]) reject(error);
      } else if (group.length === 1) {
        group[0]?.reject(error);
      } else {
        const half = group.length >> 1;
        await this.run(group.slice(0, half));
        await this.run(group.slice(half));
      }
    }
  }
}
