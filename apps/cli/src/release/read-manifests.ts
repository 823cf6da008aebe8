import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { decodeText } from '#kubernetes/input/decode-text';
import { readInput } from '../input/read-input.js';
import { usageError } from '../shell/failure.js';

const MANIFEST_FILE = /\.(ya?ml|json)$/;

/** Joins files, folders and standard input into one YAML stream. */
export async function readManifests(paths: string[]): Promise<string> {
  const texts: string[] = [];
  for (const path of (await Promise.all(paths.map(filesAt))).flat()) {
    texts.push((await readInput(path, decodeManifests)).content);
  }
  return texts.reduce((joined, text) => `${joined}${joined.endsWith('\n') ? '' : '\n'}---\n${text}`);
}

/** As kubectl takes a folder: its own manifests in the order of their names, and no subfolders. */
async function filesAt(path: string): Promise<string[]> {
  // What is wrong with a path that is no folder is for `readInput` to say.
  const names = path === '-' ? null : await readdir(path).catch(() => null);
  if (!names) return [path];
  const files = names.filter((name) => MANIFEST_FILE.test(name)).sort();
  if (files.length === 0) throw usageError(`${path}: the folder has no .yaml, .yml or .json file.`);
  return files.map((name) => join(path, name));
}

function decodeManifests(bytes: Uint8Array): string {
  const text = decodeText(bytes);
  // The applier prunes what a revision lacks, so the output of a generator that failed must not get through.
  if (text.trim() === '') throw usageError('it is empty.');
  return text;
}
