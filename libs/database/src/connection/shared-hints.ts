import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { type HintListener, Hints } from './hints.js';
import { isBehindPooler } from './pooler.js';

const HEARTBEAT_MS = 5000;
const RECONNECT_MS = 500;
const POOLER_POLL_MS = 200;

const ignore = (): void => undefined;

/** Hints between processes: `LISTEN` on a connection of its own, or a steady tick behind a pooler. */
export class SharedHints extends Hints {
  private readonly sender = randomUUID();
  private readonly closing = new AbortController();
  /** The channels with a `NOTIFY` in flight, and whether another is owed after it. */
  private readonly sending = new Map<string, boolean>();
  private client: pg.Client | undefined;
  private running: Promise<void> | undefined;
  private interrupt = new AbortController();

  constructor(
    private readonly pool: pg.Pool,
    private readonly config: pg.ClientConfig,
  ) {
    super();
  }

  override notify(channel: string): void {
    super.notify(channel);
    if (this.sending.has(channel)) this.sending.set(channel, true);
    else void this.send(channel);
  }

  override listen(channel: string, listener: HintListener): () => void {
    const isNew = !this.listeners.has(channel);
    const stop = super.listen(channel, listener);
    this.running ??= this.run();
    if (isNew) this.interrupt.abort();
    return stop;
  }

  override async close(): Promise<void> {
    this.closing.abort();
    this.interrupt.abort();
    this.client?.connection.stream.destroy();
    await super.close();
    await this.running;
  }

  private async send(channel: string): Promise<void> {
    do {
      this.sending.set(channel, false);
      await this.pool.query('SELECT pg_notify($1, $2)', [channel, this.sender]).catch(ignore);
    } while (this.sending.get(channel));
    this.sending.delete(channel);
  }

  private async run(): Promise<void> {
    const { signal } = this.closing;
    let pooled = false;
    while (!signal.aborted) {
      if (pooled) for (const channel of this.listeners.keys()) this.deliver(channel);
      else pooled = (await this.connectAndListen().catch(ignore)) === 'pooled';
      await sleep(pooled ? POOLER_POLL_MS : RECONNECT_MS, undefined, { signal }).catch(ignore);
    }
  }

  private async connectAndListen(): Promise<'pooled' | 'closed'> {
    const client = (this.client = new pg.Client(this.config));
    client.on('error', () => this.interrupt.abort());
    client.on('notification', ({ channel, payload }) => {
      if (payload !== this.sender) this.deliver(channel, payload);
    });
    try {
      await client.connect();
      if (await isBehindPooler(client)) return 'pooled';
      await this.keepListening(client);
      return 'closed';
    } finally {
      void client.end().catch(ignore);
    }
  }

  private async keepListening(client: pg.Client): Promise<void> {
    const subscribed = new Set<string>();
    while (!this.closing.signal.aborted) {
      const { signal } = (this.interrupt = new AbortController());
      await client.query('SELECT 1');
      for (const channel of this.listeners.keys()) {
        if (subscribed.has(channel)) continue;
        await client.query(`LISTEN ${pg.escapeIdentifier(channel)}`);
        subscribed.add(channel);
        // Whatever was sent before this moment is lost.
        this.deliver(channel);
      }
      await sleep(HEARTBEAT_MS, undefined, { signal }).catch(ignore);
    }
  }
}
