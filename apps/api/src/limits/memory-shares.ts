import type { Identity } from '#access/identity';
import { limitExceeded, MEBIBYTE } from './limits.js';

/** About what the heap needs for one parsed JSON value, or for one character of a parsed query. */
export const PARSED_BYTES = 64;

/** Without a bound on all tokens together, a few could fill the heap. Small requests are let in whatever it says. */
const SHARES_FOR_ALL = 2;
const SMALL_REQUEST_BYTES = MEBIBYTE;

/** The memory that one request holds. It may be released more than once. */
export interface MemoryClaim {
  add(bytes: number): void;
  release(): void;
}

/** Bounds the memory that unanswered requests hold. Agents are counted apart, so that readers cannot keep them out. */
export class MemoryShares {
  private readonly held = new Map<string, number>();

  constructor(private readonly bytesPerToken: number) {}

  claim({ id, roles }: Pick<Identity, 'id' | 'roles'>): MemoryClaim {
    const group = roles.includes('AGENT') ? 'all agents' : 'all others';
    let claimed = 0;
    const change = (bytes: number): void => {
      claimed += bytes;
      for (const key of [id, group]) {
        const total = this.heldBy(key) + bytes;
        if (total > 0) this.held.set(key, total);
        else this.held.delete(key);
      }
    };
    return {
      add: (bytes) => {
        this.refuseOver(id, bytes, this.bytesPerToken, "This token's");
        if (claimed + bytes > SMALL_REQUEST_BYTES)
          this.refuseOver(group, bytes, SHARES_FOR_ALL * this.bytesPerToken, "All tokens'");
        change(bytes);
      },
      release: () => change(-claimed),
    };
  }

  private heldBy(key: string): number {
    return this.held.get(key) ?? 0;
  }

  private refuseOver(key: string, bytes: number, most: number, whose: string): void {
    if (this.heldBy(key) + bytes <= most) return;
    const limit = `${Math.round(most / MEBIBYTE)} MiB`;
    throw limitExceeded('RATE', `${whose} unanswered requests may hold ${limit}; try again shortly`);
  }
}
