/** Callers in one process take turns at a stream, as racing there would only waste appends. */
export class Turns {
  private readonly last = new Map<string, Promise<unknown>>();

  take<T>(key: string, work: () => Promise<T>): Promise<T> {
    const turn = (this.last.get(key) ?? Promise.resolve()).then(work, work);
    this.last.set(key, turn);
    return turn.finally(() => {
      if (this.last.get(key) === turn) this.last.delete(key);
    });
  }
}
