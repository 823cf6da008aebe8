import type { ServerResponse } from 'node:http';
import { Semaphore } from 'async-mutex';
import { SECOND_MS } from '#domain/time';

const LARGE_BYTES = 64 * 1024;
/** Enough to keep the event loop busy while others wait for the database. */
const AT_ONCE = 4;
/** A sender on a slow link goes on, but no longer keeps others waiting. */
const LONGEST_TURN_MS = 2 * SECOND_MS;

/** When many agents send snapshots at once, those that wait stay unread in their sockets, and take no memory here. */
export class LargeReports {
  private readonly turns = new Semaphore(AT_ONCE);

  /** The turn ends with the response. The smallest report goes first, as it is the likeliest to be a live change. */
  async waitForTurn(bytes: number, response: ServerResponse): Promise<void> {
    if (!(bytes > LARGE_BYTES)) return;
    const [, release] = await this.turns.acquire(1, -Math.floor(Math.log2(bytes)));
    if (response.destroyed || response.closed) return release();
    const timer = setTimeout(release, LONGEST_TURN_MS);
    response.once('close', () => (clearTimeout(timer), release()));
  }
}
