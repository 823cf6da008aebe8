import { createClient, type Client } from 'graphql-ws';
import type { ServerClock } from './server-clock.js';
import { Store } from './store.js';

const PING_EVERY_MS = 2_000;
const SILENCE_LIMIT_MS = 5_000;
const LONGEST_RETRY_WAIT_MS = 4_000;
const TICK_MS = 1_000;

export interface LinkState {
  status: 'connecting' | 'live' | 'lost';
  /** When it was last lost or regained. Changes may have been missed before that. */
  since: number;
}

const CHANGES = `subscription Changes($filter: DeploymentFilter) {
  deploymentStatusChanged(filter: $filter) { id }
}`;

/** The socket over which the server tells of changes, and whether it can be relied on. */
export class Link {
  readonly state = new Store<LinkState>({ status: 'connecting', since: 0 });
  /** Counts the occasions to read again. */
  readonly changes = new Store(0);
  /** The server's time, once a second. */
  readonly now: Store<number>;
  readonly #socket: Client;
  readonly #ticker: number;
  readonly #closing = new AbortController();
  #watchdog: number | undefined;

  constructor(
    token: string,
    readonly clock: ServerClock,
  ) {
    this.now = new Store(clock.now());
    this.#socket = this.#connect(token);
    this.#ticker = window.setInterval(() => this.tick(), TICK_MS);
    const { signal } = this.#closing;
    window.addEventListener('offline', () => this.#drop(), { signal });
    document.addEventListener('visibilitychange', () => this.#wake(), { signal });
  }

  tick(): void {
    this.now.set(this.clock.now());
  }

  announceChange(): void {
    this.changes.set(this.changes.get() + 1);
  }

  /** Announces each change to the deployments that match, until the returned function is called. */
  follow(filter: unknown): () => void {
    let retry: number | undefined;
    let stopped = false;
    const subscribe = (): (() => void) =>
      this.#socket.subscribe(
        { query: CHANGES, variables: { filter } },
        { next: () => this.announceChange(), error: resume, complete: resume },
      );
    // The server ends a subscription that falls behind.
    const resume = (): void => {
      if (stopped || this.#closing.signal.aborted) return;
      this.announceChange();
      retry = window.setTimeout(() => (unsubscribe = subscribe()), LONGEST_RETRY_WAIT_MS);
    };
    let unsubscribe = subscribe();
    return () => {
      stopped = true;
      window.clearTimeout(retry);
      unsubscribe();
    };
  }

  close(): void {
    this.#closing.abort();
    window.clearInterval(this.#ticker);
    this.#stopExpecting();
    // Disposing rejects when a connection attempt is failing, which no longer matters.
    Promise.resolve(this.#socket.dispose()).catch(() => undefined);
  }

  #connect(token: string): Client {
    return createClient({
      url: `${location.origin.replace(/^http/, 'ws')}/graphql`,
      connectionParams: { authorization: `Bearer ${token}` },
      lazy: false,
      keepAlive: PING_EVERY_MS,
      retryAttempts: Infinity,
      shouldRetry: () => true,
      retryWait: (retries) =>
        sleep(Math.min(250 * 2 ** retries, LONGEST_RETRY_WAIT_MS) * (1 + Math.random() / 4)),
      onNonLazyError: () => this.#become('lost'),
      on: {
        connecting: () => this.#expectAnswer(),
        connected: () => {
          this.#stopExpecting();
          this.#become('live');
        },
        ping: (received) => received || this.#expectAnswer(),
        pong: (received) => received && this.#stopExpecting(),
        // A pong can wait behind thousands of changes, each of which shows that the server is there.
        message: () => this.#watchdog === undefined || this.#expectAnswer(),
        closed: () => {
          this.#stopExpecting();
          this.#become('lost');
        },
      },
    });
  }

  /** A hung connection never closes by itself. */
  #expectAnswer(): void {
    window.clearTimeout(this.#watchdog);
    this.#watchdog = window.setTimeout(() => this.#drop(), SILENCE_LIMIT_MS);
  }

  #stopExpecting(): void {
    window.clearTimeout(this.#watchdog);
    this.#watchdog = undefined;
  }

  #drop(): void {
    this.#become('lost');
    this.#socket.terminate();
  }

  #wake(): void {
    this.tick();
    this.announceChange();
  }

  #become(status: 'live' | 'lost'): void {
    const previous = this.state.get();
    if (previous.status === status) return;
    const missedNothing = previous.status === 'connecting' && status === 'live';
    this.state.set({ status, since: missedNothing ? 0 : this.clock.now() });
    this.announceChange();
  }
}

const sleep = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms));
