const PAGE_SIZE = 200;

export interface Page<Node> {
  nodes: Node[];
  pageInfo: { hasNextPage: boolean; endCursor: string | null };
}

export interface PageRequest {
  first: number;
  after: string | null;
}

/** Yields the nodes of a connection, fetching each page only when it is reached. */
export async function* paginate<Node>(
  fetchPage: (request: PageRequest) => Promise<{ page: Page<Node> }>,
  limit = Infinity,
): AsyncGenerator<Node, void> {
  let after: string | null = null;
  for (let left = limit; left > 0;) {
    const { page } = await fetchPage({ first: Math.min(left, PAGE_SIZE), after });
    yield* page.nodes;
    if (!page.pageInfo.hasNextPage) return;
    left -= page.nodes.length;
    after = page.pageInfo.endCursor;
  }
}

export async function collect<Node>(nodes: AsyncIterable<Node>): Promise<Node[]> {
  const all: Node[] = [];
  for await (const node of nodes) all.push(node);
  return all;
}
