const NONE: readonly never[] = [];
const LONGEST_LIST = 16;

/** A map to sets of objects. Most keys have one value or a few, which are kept without the cost of a set. */
export class MultiMap<Value extends object> {
  private readonly values = new Map<string, Value | Value[] | Set<Value>>();

  get(key: string): readonly Value[] {
    const held = this.values.get(key);
    if (held === undefined) return NONE;
    return held instanceof Set ? [...held] : Array.isArray(held) ? held : [held];
  }

  count(key: string): number {
    const held = this.values.get(key);
    return held instanceof Set ? held.size : this.get(key).length;
  }

  keys(): string[] {
    return [...this.values.keys()];
  }

  /** Adds the value, or takes it out. A list is replaced and never changed, as `get` hands it out. */
  set(key: string, value: Value, present: boolean): void {
    const held = this.values.get(key);
    if (held instanceof Set) {
      if (present) held.add(value);
      else if (held.delete(value) && held.size === 0) this.values.delete(key);
      return;
    }
    const before = this.get(key);
    if (before.includes(value) === present) return;
    const after = present ? before.concat(value) : before.toSpliced(before.indexOf(value), 1);
    const [only] = after;
    if (only === undefined) this.values.delete(key);
    else
      this.values.set(key, after.length === 1 ? only : after.length > LONGEST_LIST ? new Set(after) : after);
  }
}

export const byUid = (a: { uid: string }, b: { uid: string }): number => (a.uid < b.uid ? -1 : 1);
