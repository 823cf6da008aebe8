import { badInput, CandorError } from '#domain/errors';
import type { PageInfo } from './schema.generated.js';

export const DEFAULT_PAGE_SIZE = 100;
export const MAX_PAGE_SIZE = 1000;

export type CursorValue = string | number | boolean | null;

export interface Page<Node> {
  nodes: Node[];
  pageInfo: PageInfo;
}

export interface Connection<Node> extends Page<Node> {
  /** A function, so that GraphQL counts only when the field is asked for. */
  totalCount: () => Promise<number>;
}

export function pageSize(first: number | null | undefined): number {
  if (first == null) return DEFAULT_PAGE_SIZE;
  if (first < 0) throw badInput('first', 'must not be negative');
  if (first <= MAX_PAGE_SIZE) return first;
  const message = `first: a page holds at most ${MAX_PAGE_SIZE}; pass endCursor as after for the next`;
  throw new CandorError('LIMIT_EXCEEDED', message, { field: 'first', reason: 'PAGE_SIZE' });
}

export function encodeCursor(values: readonly CursorValue[]): string {
  return Buffer.from(JSON.stringify(values)).toString('base64url');
}

interface CursorTypes {
  string: string;
  number: number;
}

/** With `shape`, such as `['number', 'string']`, it also refuses a cursor of another list. */
export function decodeCursor(text: string): CursorValue[];
export function decodeCursor<const Shape extends readonly (keyof CursorTypes)[]>(
  text: string,
  shape: Shape,
): { -readonly [At in keyof Shape]: CursorTypes[Shape[At]] };
export function decodeCursor(text: string, shape?: readonly string[]): CursorValue[] {
  const values = parseJson(Buffer.from(text, 'base64url').toString());
  if (Array.isArray(values) && values.every(isCursorValue)) {
    if (!shape || values.map((value) => typeof value).join() === shape.join()) return values;
  }
  throw badInput('after', 'is not a cursor of this list: pass the endCursor of its previous page');
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function isCursorValue(value: unknown): value is CursorValue {
  if (typeof value === 'string') return !value.includes('\0');
  return value === null || typeof value === 'boolean' || Number.isFinite(value);
}

type CursorOf<Row> = (row: Row) => string | readonly CursorValue[];

/** `rows` are fetched with a limit of `size + 1`: the extra one only says that there is a next page. */
export function page<Row>(rows: Row[], size: number, cursorOf: CursorOf<Row>): Page<Row> {
  const nodes = rows.slice(0, size);
  const last = nodes.at(-1);
  const cursor = last === undefined ? null : cursorOf(last);
  const endCursor = cursor === null || typeof cursor === 'string' ? cursor : encodeCursor(cursor);
  return { nodes, pageInfo: { hasNextPage: rows.length > size, endCursor } };
}

export function connection<Row>(
  rows: Row[],
  size: number,
  cursorOf: CursorOf<Row>,
  count: () => Promise<number>,
): Connection<Row> {
  return { ...page(rows, size, cursorOf), totalCount: count };
}

export type LazyConnection<Node> = Pick<Connection<Node>, 'totalCount'> & {
  [Field in keyof Page<Node>]: () => Promise<Page<Node>[Field]>;
};

/** For a list whose count costs as much as its page: GraphQL then reads both at once. */
export function lazyConnection<Node>(
  read: () => Promise<Page<Node>>,
  count: () => Promise<number>,
): LazyConnection<Node> {
  let reading: Promise<Page<Node>> | undefined;
  return {
    nodes: async () => (await (reading ??= read())).nodes,
    pageInfo: async () => (await (reading ??= read())).pageInfo,
    totalCount: count,
  };
}
