const NONE: readonly never[] = [];

/** A map to sets of objects. Most keys have one value, which is kept without the cost of a set. */
export class MultiMap<Value extends object> {
  private readonly values = new Map<string, Value | Set<Value>>();

  get(key: string): readonly Value[] {
    const held = this.values.get(key);
    if (held === undefined) return NONE;
    return held instanceof Set ? [...held] : [held];
  }

  count(key: string): number {
    const held = this.values.get(key);
    return held instanceof Set ? held.size : Number(held !== undefined);
  }

  keys(): string[] {
    return [...this.values.keys()];
  }

  /** Adds the value, or takes it out. */
  set(key: string, value: Value, present: boolean): void {
    const held = this.values.get(key);
    if (held instanceof Set) {
      if (present) held.add(value);
      else if (held.delete(value) && held.size === 0) this.values.delete(key);
    } else if (present) {
      this.values.set(key, held === undefined || held === value ? value : new Set([held, value]));
    } else if (held === value) {
      this.values.delete(key);
    }
  }
}

export const byUid = (a: { uid: string }, b: { uid: string }): number => (a.uid < b.uid ? -1 : 1);
