import { usageError } from '#domain/errors';
import { decodeText } from '#kubernetes/input/decode-text';
import { looksLikeJson, parseJsonDocuments } from '#kubernetes/input/json-documents';
import { placeOf } from '#kubernetes/input/limits';
import { parseYamlDocuments } from '#kubernetes/input/yaml-documents';
import { filesAt } from '../input/manifest-files.js';
import { readInput } from '../input/read-input.js';

/** Joins files, folders and standard input into one YAML stream. */
export async function readManifests(paths: string[], namespace: string): Promise<string> {
  // The server checks them too, but cannot say in which file a fault is, and should never be sent a Secret.
  const { checkManifests } = await import('#kubernetes/input/check-manifests');
  const parse = (bytes: Uint8Array): string => {
    const { yaml, hasObjects } = asYaml(decodeManifests(bytes));
    if (hasObjects) checkManifests(yaml, namespace);
    return yaml;
  };
  const texts: string[] = [];
  for (const path of paths.flatMap((each) => filesAt(each))) {
    texts.push((await readInput(path, parse)).content);
  }
  return texts.reduce((joined, text) => `${joined}${joined.endsWith('\n') ? '' : '\n'}---\n${text}`);
}

function decodeManifests(bytes: Uint8Array): string {
  const text = decodeText(bytes);
  // The applier prunes what a revision lacks, so the output of a generator that failed must not get through.
  if (text.trim() === '') throw usageError('it is empty.');
  const damage = text.indexOf('\uFFFD');
  if (damage >= 0) throw usageError(`${placeOf(text, damage)}: this is not UTF-8. Save the file as UTF-8.`);
  return text;
}

function asYaml(text: string): { yaml: string; hasObjects: boolean } {
  try {
    return { yaml: text, hasObjects: parseYamlDocuments(text).some(({ value }) => value !== null) };
  } catch (error) {
    if (!looksLikeJson(text)) throw error;
    // kubectl and jq write several objects as JSON values in a row, which is not YAML.
    const documents = parseJsonDocuments(text).map(({ value }) => JSON.stringify(value));
    return { yaml: documents.join('\n---\n'), hasObjects: true };
  }
}
