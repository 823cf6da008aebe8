import { chmodSync, globSync, mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const [LIBRARY] = globSync('/usr/lib/{,*/}faketime/libfaketimeMT.so.1');

export const hasFaketime = LIBRARY !== undefined;

/** A wall clock that a test can step, for the processes that are started with `env`. It needs libfaketime. */
export function wrongClock(offsetSeconds = 0) {
  const folder = mkdtempSync(join(tmpdir(), 'candor-clock-'));
  // PostgreSQL runs as another user.
  chmodSync(folder, 0o755);
  const file = join(folder, 'offset');
  const set = (seconds: number) => {
    writeFileSync(`${file}.next`, seconds < 0 ? `${seconds}` : `+${seconds}`);
    renameSync(`${file}.next`, file);
  };
  set(offsetSeconds);
  return {
    env: {
      LD_PRELOAD: LIBRARY,
      FAKETIME_TIMESTAMP_FILE: file,
      FAKETIME_NO_CACHE: '1',
      FAKETIME_DONT_FAKE_MONOTONIC: '1',
    },
    set,
    remove: () => rmSync(folder, { recursive: true, force: true }),
  };
}
