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
  const bodies = fragmentsOf(document);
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

/** The fields directly in a selection, with its fragments written out. The document must be valid. */
export function fieldsIn(document: DocumentNode, root: SelectionSetNode | undefined): FieldNode[] {
  const bodies = fragmentsOf(document);
  const ofSet = (set: SelectionSetNode | undefined): FieldNode[] =>
    (set?.selections ?? []).flatMap((node) => {
      if (node.kind === Kind.FIELD) return [node];
      return ofSet(node.kind === Kind.INLINE_FRAGMENT ? node.selectionSet : bodies.get(node.name.value));
    });
  return ofSet(root);
}

function fragmentsOf(document: DocumentNode): Map<string, SelectionSetNode> {
  const fragments = document.definitions.filter((node) => node.kind === Kind.FRAGMENT_DEFINITION);
  return new Map(fragments.map(({ name, selectionSet }) => [name.value, selectionSet]));
}

function beside(one: QuerySize, other: QuerySize): QuerySize {
  return {
    depth: Math.max(one.depth, other.depth),
    aliases: one.aliases + other.aliases,
    fields: one.fields + other.fields,
    cost: one.cost + other.cost,
  };
}
