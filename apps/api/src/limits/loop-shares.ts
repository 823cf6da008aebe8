import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { Mutex } from 'async-mutex';
import { SECOND_MS } from '#domain/time';

const SLICE_MS = 20;
const MAX_PAUSE_MS = 5 * SECOND_MS;

type Start = () => void;

/** Gives each token a slice of each turn of the event loop. One that overruns its slice then pauses. */
export class LoopShares {
  private readonly queues = new Map<string, Start[]>();
  /** One caller goes on at a time, so that none is charged for another's time. */
  private readonly running = new Mutex();
  private pausedTokens = 0;

  /** The token is charged from then until its caller waits for I/O or a timer, so a call that waits holds nothing. */
  waitForTurn(token: string): Promise<void> {
    return new Promise((start) => {
      const queue = this.queues.get(token);
      if (queue) queue.push(start);
      else void this.serve(token, [start]);
    });
  }

  private async serve(token: string, queue: Start[]): Promise<void> {
    this.queues.set(token, queue);
    while (queue.length > 0) {
      let spentMs = 0;
      while (queue.length > 0 && spentMs < SLICE_MS)
        spentMs += await this.running.runExclusive(() => runNext(queue));
      await (spentMs > SLICE_MS ? this.pause(spentMs - SLICE_MS) : nextTurn());
    }
    this.queues.delete(token);
  }

  /** The more tokens overrun, the longer each pauses, so that together they leave about half of the time free. */
  private async pause(overrunMs: number): Promise<void> {
    const factor = 2 * this.pausedTokens++ + 1;
    await sleep(Math.min(overrunMs * factor, MAX_PAUSE_MS));
    this.pausedTokens--;
  }
}

/** Gives the time that it took. A tick that is queued from a promise runs once no promise can go on. */
async function runNext(queue: Start[]): Promise<number> {
  const startedAtMs = performance.now();
  queue.shift()?.();
  await new Promise((resolve) => process.nextTick(resolve));
  const spentMs = performance.now() - startedAtMs;
  // Answers from the database are read before the next token's slow work.
  if (spentMs > SLICE_MS) await nextTurn();
  return spentMs;
}
