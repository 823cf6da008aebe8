/** The server's largest page. */
const LONGEST_SKIP_ROWS = 1_000;
/** Rows change places, so a cursor drifts from the offset at which it was found. */
const CURSOR_LIFE_MS = 60_000;

export const WINDOW_STEP_ROWS = 50;
export const WINDOW_ROWS = 150;

export interface PageArguments {
  first: number;
  after: string | null;
}

export interface Page {
  nodes: unknown[];
  totalCount: number;
  pageInfo: { hasNextPage: boolean };
}

export interface PageSource<P extends Page> {
  read: (page: PageArguments) => Promise<P>;
  /** Asks for no rows, only for where they end. */
  skip: (page: PageArguments) => Promise<{ hasNextPage: boolean; endCursor: string | null }>;
}

export type Window<P extends Page> = P & { start: number };

/** Reads a stretch at any offset of a list that has only cursors. One query gives it, so no row shows twice. */
export class WindowReader {
  #question = '';
  #cursors = new Map<number, string>();
  #foundAt = 0;

  /** `question` names the list: cursors found for another are dropped. */
  async read<P extends Page>(question: string, source: PageSource<P>, start: number): Promise<Window<P>> {
    if (question !== this.#question || performance.now() - this.#foundAt > CURSOR_LIFE_MS)
      this.#forget(question);
    const window = await this.#readAt(source, start);
    const end = window.start + window.nodes.length;
    const fits = window.pageInfo.hasNextPage ? end < window.totalCount : end === window.totalCount;
    if (fits || window.start === 0 || question !== this.#question) return window;
    this.#forget(question);
    return this.#readAt(source, start);
  }

  #forget(question: string): void {
    this.#question = question;
    this.#cursors = new Map();
    this.#foundAt = performance.now();
  }

  async #readAt<P extends Page>(source: PageSource<P>, wanted: number): Promise<Window<P>> {
    const cursors = this.#cursors;
    let start = Math.max(0, ...[...cursors.keys()].filter((offset) => offset <= wanted));
    while (start < wanted) {
      const first = Math.min(LONGEST_SKIP_ROWS, wanted - start);
      const { hasNextPage, endCursor } = await source.skip({ first, after: cursors.get(start) ?? null });
      if (!hasNextPage || endCursor === null) break;
      start += first;
      cursors.set(start, endCursor);
    }
    return { ...(await source.read({ first: WINDOW_ROWS, after: cursors.get(start) ?? null })), start };
  }
}
