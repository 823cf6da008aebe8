import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll } from '@jest/globals';

/** A folder that is removed after the enclosing `describe` or file. Gives paths inside it. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'candor-test-'));
  afterAll(() => rmSync(folder, { recursive: true, force: true }));
  return (...names: string[]) => join(folder, ...names);
}
