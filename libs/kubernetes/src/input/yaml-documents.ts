import { createRequire } from 'node:module';
import type * as Yaml from 'yaml';
import type { ParsedDocument } from './json-documents.js';
import { inMib, placeOf, unreadable, YAML_ALIAS_LIMIT, YAML_LIMIT_BYTES } from './limits.js';

/** The core schema keeps timestamps as the strings that JSON would give. */
const OPTIONS = {
  schema: 'core',
  merge: true,
  uniqueKeys: false,
  resolveKnownTags: false,
  prettyErrors: false,
  logLevel: 'error',
} as const;

const PROBLEMS: Partial<Record<Yaml.ErrorCode, string>> = {
  TAB_AS_INDENT: 'it is indented with a tab',
  BAD_INDENT: 'the indentation is wrong, or a bracket is not closed',
  MISSING_CHAR: 'a quote, colon or comma is missing',
  MULTILINE_IMPLICIT_KEY: 'a line is not of the form "key: value"',
  BLOCK_AS_IMPLICIT_KEY: 'the indentation is wrong, or a value needs quotes',
  RESOURCE_EXHAUSTION: 'it is nested too deeply',
};

const NO_BREAK_SPACE = 'it has a no-break space, as text that is copied from a web page does';

export function parseYamlDocuments(text: string): ParsedDocument[] {
  if (text.length > YAML_LIMIT_BYTES) {
    throw unreadable(
      `it holds more than the limit of ${inMib(YAML_LIMIT_BYTES)} for YAML. Save it with -o json.`,
    );
  }
  // Loaded here, so that reading JSON does not pay for it.
  const yaml = createRequire(import.meta.url)('yaml') as typeof Yaml;
  return yaml.parseAllDocuments(text, OPTIONS).map((document) => {
    const [error] = document.errors;
    if (error) throw syntaxError(text, error);
    const offset = document.contents?.range[0] ?? document.range[0];
    if (yaml.isMap(document.contents)) refuseJoinedObjects(text, document.contents);
    return { value: valueOf(text, document, offset), offset };
  });
}

function syntaxError(text: string, { code, pos: [start, end] }: Yaml.YAMLError): Error {
  const line = text.slice(start).split('\n', 1)[0] ?? '';
  const problem =
    (line.includes('\u00A0') ? NO_BREAK_SPACE : PROBLEMS[code]) ?? code.toLowerCase().replaceAll('_', ' ');
  const atEnd = end >= text.trimEnd().length;
  return unreadable(
    `${placeOf(text, start)}: the YAML is ${atEnd ? 'cut off or not valid' : 'not valid'} (${problem}).`,
  );
}

/** A repeated key is allowed, but two outputs joined with no `---` would silently lose the first. */
function refuseJoinedObjects(text: string, map: Yaml.YAMLMap.Parsed): void {
  const second = (name: string): Yaml.ParsedNode | undefined =>
    map.items.filter(({ key }) => 'value' in key && key.value === name)[1]?.key;
  const again = second('apiVersion');
  if (again && second('kind') && (second('metadata') ?? second('items'))) {
    throw unreadable(
      `${placeOf(text, again.range[0])}: a second object starts here. Put a line "---" before it.`,
    );
  }
}

function valueOf(text: string, document: Yaml.Document.Parsed, offset: number): unknown {
  try {
    return document.toJS({ maxAliasCount: YAML_ALIAS_LIMIT });
  } catch (error) {
    const problem = /excessive alias/i.test((error as Error).message)
      ? `expands more than the limit of ${YAML_ALIAS_LIMIT} aliases`
      : 'has an alias or a merge key that cannot be resolved';
    throw unreadable(`${placeOf(text, offset)}: the YAML document that starts here ${problem}.`);
  }
}
