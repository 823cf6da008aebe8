import type { Instant } from '#domain/time';

const KEPT_SAMPLES = 300;
const COMPARED_SAMPLES = 5;
const MIN_STEP_MS = 1000;

/**
 * Turns readings of `performance.now()` into the server's time, never later than the truth: a receipt's time
 * was stamped before it arrived. The agent's own wall clock plays no part.
 */
export class ServerClock {
  private readonly samples: { at: number; offsetMs: number }[] = [];

  observe(serverTime: Instant, receivedAt: number, sentAt = -Infinity): void {
    // The receipt was stamped after its request left. If we make that later still, the server's clock was set back.
    const excessMs = this.toServerTime(sentAt) - serverTime;
    if (excessMs > MIN_STEP_MS) this.samples.length = 0;
    const sample = { at: receivedAt, offsetMs: serverTime - receivedAt };
    const last = this.samples.at(-1);
    const sameSecond = last && Math.floor(last.at / 1000) === Math.floor(receivedAt / 1000);
    if (!sameSecond) this.samples.push(sample);
    else if (sample.offsetMs > last.offsetMs) Object.assign(last, sample);
    if (this.samples.length > KEPT_SAMPLES) this.samples.shift();
  }

  /** Uses samples from before `at`, because our clock stands still while the machine sleeps. */
  toServerTime(at: number): Instant {
    const end = Math.max(1, this.samples.findLastIndex((sample) => sample.at <= at) + 1);
    const offsets = this.samples.slice(Math.max(0, end - COMPARED_SAMPLES), end).map((each) => each.offsetMs);
    return Math.floor(at + Math.max(...offsets));
  }
}
