import { type DocumentNode, type FieldNode, Kind, type SelectionNode, type SelectionSetNode } from 'graphql';

/** Of a selection, with its fragments written out. */
export interface QuerySize {
  depth: number;
  /** A field that is repeated counts too: validation compares each repeat with all the others. */
  aliases: number;
  fields: number;
  /** The number of values that the answer could hold, if each page were full. */
  cost: number;
}

const NOTHING: QuerySize = { depth: 0, aliases: 0, fields: 0, cost: 0 };

/** Runs before validation, so it bears unknown and cyclic fragments. It measures each fragment once. */
export function measureQuery(
  document: DocumentNode,
  root: SelectionSetNode,
  rowsOf: (field: FieldNode) => number,
): QuerySize {
  const fragments = document.definitions.filter((node) => node.kind === Kind.FRAGMENT_DEFINITION);
  const bodies = new Map(fragments.map(({ name, selectionSet }) => [name.value, selectionSet]));
  const measured = new Map<string, QuerySize>();

  function ofFragment(name: string): QuerySize {
    if (!measured.has(name)) {
      measured.set(name, NOTHING);
      measured.set(name, ofSet(bodies.get(name)));
    }
    return measured.get(name) ?? NOTHING;
  }

  function ofSelection(node: SelectionNode, seen: Set<string>): QuerySize {
    if (node.kind === Kind.FRAGMENT_SPREAD) return ofFragment(node.name.value);
    if (node.kind === Kind.INLINE_FRAGMENT) return ofSet(node.selectionSet, seen);
    const inner = ofSet(node.selectionSet);
    const isAlias = node.alias !== undefined || seen.has(node.name.value);
    if (!node.alias) seen.add(node.name.value);
    return {
      depth: inner.depth + 1,
      aliases: inner.aliases + Number(isAlias),
      fields: inner.fields + 1,
      cost: inner.cost * rowsOf(node) + 1,
    };
  }

  function ofSet(set: SelectionSetNode | undefined, seen = new Set<string>()): QuerySize {
    return (set?.selections ?? []).map((node) => ofSelection(node, seen)).reduce(beside, NOTHING);
  }

  return ofSet(root);
}

function beside(one: QuerySize, other: QuerySize): QuerySize {
  return {
    depth: Math.max(one.depth, other.depth),
    aliases: one.aliases + other.aliases,
    fields: one.fields + other.fields,
    cost: one.cost + other.cost,
  };
}
