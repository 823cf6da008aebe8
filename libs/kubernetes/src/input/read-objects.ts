import { decodeText } from './decode-text.js';
import { looksLikeJson, parseJsonDocuments } from './json-documents.js';
import { NESTING_LIMIT_LEVELS, placeOf, unreadable } from './limits.js';
import { withoutTerminalText } from './terminal-text.js';
import { parseYamlDocuments } from './yaml-documents.js';

type Fields = Record<string, unknown>;

interface Source {
  format: 'JSON' | 'YAML';
  refuse: (problem: string) => Error;
}

const EXPECTED = 'Expected the output of kubectl get -o json or -o yaml.';

/** Every Kubernetes object in saved kubectl output, with lists flattened. Throws `BAD_USER_INPUT` with the cause and place. */
export function readObjects(bytes: Uint8Array): object[] {
  const text = withoutTerminalText(decodeText(bytes));
  const format = looksLikeJson(text) ? 'JSON' : 'YAML';
  const parsed = format === 'JSON' ? parseJsonDocuments(text) : parseYamlDocuments(text);
  const documents = parsed.filter(({ value }) => value !== null);
  if (documents.length === 0) throw unreadable(`it is empty. ${EXPECTED}`);
  return documents.flatMap(({ value, offset }) => {
    const refuse = (problem: string): Error => unreadable(`${placeOf(text, offset)}: ${problem}`);
    if (nestsDeeper(value, NESTING_LIMIT_LEVELS)) {
      throw refuse(`the document is nested deeper than the limit of ${NESTING_LIMIT_LEVELS} levels.`);
    }
    return objectsIn(value, '', { format, refuse });
  });
}

function objectsIn(value: unknown, path: string, source: Source): object[] {
  if (Array.isArray(value))
    return value.flatMap((item, index) => objectsIn(item, `${path}[${index}]`, source));
  const subject = path === '' ? 'the document' : path.replace(/^\./, '');
  if (!isFields(value)) throw source.refuse(`${subject} is not a Kubernetes object. ${EXPECTED}`);
  if (isList(value)) return objectsInList(value, path, source);
  if (value.kind === undefined && isFields(value.object) && 'type' in value)
    throw source.refuse(
      `${subject} is a watch event. Save the objects without --watch, or play the file with candor agent --from.`,
    );
  if (typeof value.kind !== 'string' || value.kind === '')
    throw source.refuse(`${subject} has no kind. ${EXPECTED}`);
  if (value.kind === 'Status' && 'code' in value) {
    throw source.refuse(
      `${subject} is an error from the Kubernetes API (HTTP ${Number(value.code)}), not an object.`,
    );
  }
  if (!isFields(value.metadata) || 'columnDefinitions' in value) {
    throw source.refuse(`${subject} has no object metadata, so it is cut off or something else. ${EXPECTED}`);
  }
  return [value];
}

/** A custom resource may have a field named `items`, or a kind that ends in `List`, but it also has a name. */
function isList({ items, metadata }: Fields): boolean {
  return (Array.isArray(items) || items === null) && !(isFields(metadata) && metadata.name);
}

function objectsInList({ kind, apiVersion, items }: Fields, path: string, source: Source): object[] {
  const named = typeof kind === 'string' && kind.endsWith('List');
  // YAML can be cut at any line and still parse. kubectl writes a list's kind last, which gives the cut away.
  if (!named && apiVersion !== undefined && source.format === 'YAML') {
    throw source.refuse(
      'the list that starts here is cut off: "kind: List" does not follow its items. Save the output again.',
    );
  }
  // The API leaves the kind off the items of a list such as PodList.
  const implied = named && kind !== 'List' ? { apiVersion, kind: kind.slice(0, -'List'.length) } : null;
  const completed = ((items ?? []) as unknown[]).map((item) =>
    implied && isFields(item) ? { ...implied, ...item } : item,
  );
  return objectsIn(completed, `${path}.items`, source);
}

function isFields(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Also catches a YAML alias that refers to itself. */
function nestsDeeper(value: unknown, levels: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return levels === 0 || Object.values(value).some((inner) => nestsDeeper(inner, levels - 1));
}
