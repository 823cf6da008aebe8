import { AsyncLocalStorage } from 'node:async_hooks';
import { setImmediate as nextTurn } from 'node:timers/promises';

/** A caller with more keys gains little from sharing, and would hold the others up. */
const MAX_KEYS_OF_A_CALLER = 32;
const MAX_KEYS = 500;

interface Waiting<Key, Value> extends PromiseWithResolvers<Value[]> {
  keys: Key[];
}

/**
 * Keeps one read in flight, and callers that arrive meanwhile share the next. So each caller's read begins after its
 * call, and a hundred small reports cost a few round trips.
 */
export class SharedReads<Key, Value> {
  private readonly queue: Waiting<Key, Value>[] = [];
  private draining = false;
  /** A shared read belongs to no caller, so it must not wait in the share of connections of the one that began it. */
  private readonly apartFromCallers = AsyncLocalStorage.snapshot();

  /** `fetch` gives a value of its own for each key, in their order. */
  constructor(private readonly fetch: (keys: Key[]) => Promise<Value[]>) {}

  read(keys: Key[]): Promise<Value[]> {
    if (keys.length > MAX_KEYS_OF_A_CALLER) return this.fetch(keys);
    const waiting = { keys, ...Promise.withResolvers<Value[]>() };
    this.queue.push(waiting);
    if (!this.draining) void this.apartFromCallers(() => this.drain());
    return waiting.promise;
  }

  private async drain(): Promise<void> {
    this.draining = true;
    while (this.queue.length > 0) {
      await nextTurn();
      let count = 0;
      const full = this.queue.findIndex(({ keys }) => (count += keys.length) > MAX_KEYS);
      const group = this.queue.splice(0, full < 0 ? Infinity : full);
      try {
        const values = await this.fetch(group.flatMap(({ keys }) => keys));
        for (const { keys, resolve } of group) resolve(values.splice(0, keys.length));
      } catch (error) {
        // In an outage, those behind would each wait out a timeout of their own.
        for (const { reject } of [...group, ...this.queue.splice(0)]) reject(error);
      }
    }
    this.draining = false;
  }
}
