import {
  type AllStreamSubscription,
  END,
  type EventStoreDBClient,
  streamNameFilter,
} from '@eventstore/db-client';
import { ON_LEADER } from './connection.js';

const RESUBSCRIBE_MS = 500;

/** A live subscription that serves only to wake readers. The client gives up after an error, so this renews it. */
export class AppendHints {
  private readonly listeners = new Set<() => void>();
  private subscription: AllStreamSubscription | undefined;
  private renewal: NodeJS.Timeout | undefined;

  constructor(
    private readonly client: EventStoreDBClient,
    private readonly prefix: string,
  ) {}

  listen(listener: () => void): () => void {
    this.listeners.add(listener);
    if (!this.subscription) this.subscribe();
    return () => void this.listeners.delete(listener);
  }

  async close(): Promise<void> {
    const { subscription } = this;
    this.subscription = undefined;
    this.listeners.clear();
    clearTimeout(this.renewal);
    await subscription?.unsubscribe().catch(() => undefined);
  }

  private subscribe(): void {
    const filter = streamNameFilter({ prefixes: [this.prefix] });
    const subscription = (this.subscription = this.client.subscribeToAll({
      ...ON_LEADER,
      fromPosition: END,
      filter,
    }));
    const announce = (): void => {
      for (const listener of [...this.listeners]) listener();
    };
    const renew = (): void => {
      if (this.subscription !== subscription) return;
      clearTimeout(this.renewal);
      this.renewal = setTimeout(() => this.subscribe(), RESUBSCRIBE_MS);
    };
    subscription.on('confirmation', announce).on('data', announce).on('error', renew).on('end', renew);
  }
}
