export interface LocalTime {
  monotonicMs: number;
  wallMs: number;
}

const readLocalTime = (): LocalTime => ({ monotonicMs: performance.now(), wallMs: Date.now() });

/** The server's time, since the browser's own clock may be wrong by any amount. */
export class ServerClock {
  #anchor: { serverMs: number; local: LocalTime };

  constructor(
    serverMs: number,
    private readonly localTime: () => LocalTime = readLocalTime,
  ) {
    this.#anchor = { serverMs, local: localTime() };
  }

  now(): number {
    const { serverMs, local } = this.#anchor;
    const { monotonicMs, wallMs } = this.localTime();
    // The monotonic clock can stop while a laptop sleeps, and the wall clock can be set back.
    return serverMs + Math.max(monotonicMs - local.monotonicMs, wallMs - local.wallMs);
  }

  /** The server read `serverMs` at some point during a round trip that has just ended. */
  correct(serverMs: number, roundTripMs: number): void {
    const possible = Math.min(Math.max(this.now(), serverMs), serverMs + roundTripMs);
    this.#anchor = { serverMs: possible, local: this.localTime() };
  }
}
