import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';

const FOLDER = new URL('../fixtures/recordings/', import.meta.url);

export interface WatchEvent {
  timestamp: string;
  type: string;
  object: { kind: string; metadata: { uid: string; name: string } };
}

export interface Expected {
  at: string;
  phase: string[];
  stage?: string[];
  reason?: string[];
  health?: string[];
  hides?: string[];
  never?: string[];
}

const unzip = (file: string) => gunzipSync(readFileSync(new URL(`${file}.gz`, FOLDER))).toString();

export const EXPECTED: Record<string, Expected> = JSON.parse(
  readFileSync(new URL('expected.json', FOLDER), 'utf8'),
);

/** A fresh copy each time, which a test may change. */
export function readDump(name: string) {
  return { objects: JSON.parse(unzip(`${name}.json`)).items, at: Date.parse(EXPECTED[`${name}.json`].at) };
}

export function readWatch(name: string): WatchEvent[] {
  const lines = unzip(`${name}.watch.jsonl`).trim().split('\n');
  return lines.map((line) => JSON.parse(line));
}
