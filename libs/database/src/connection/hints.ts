export type HintListener = (sender?: string) => void;

/** Hints within this process, which is all that the embedded database needs. */
export class Hints {
  protected readonly listeners = new Map<string, Set<HintListener>>();

  notify(channel: string): void {
    this.deliver(channel);
  }

  listen(channel: string, listener: HintListener): () => void {
    const listeners = this.listeners.get(channel) ?? new Set();
    this.listeners.set(channel, listeners.add(listener));
    return () => void listeners.delete(listener);
  }

  close(): Promise<void> {
    this.listeners.clear();
    return Promise.resolve();
  }

  protected deliver(channel: string, sender?: string): void {
    for (const listener of [...(this.listeners.get(channel) ?? [])]) listener(sender);
  }
}
