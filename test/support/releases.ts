import { execFile, spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const COMMIT_OF_0_1_0 = 'fe48f29';
const run = promisify(execFile);

export const LATER_EVENT = 'FromALaterRelease';

/** False in a shallow clone. */
export const hasRelease010 =
  spawnSync('git', ['cat-file', '-e', COMMIT_OF_0_1_0], { cwd: ROOT }).status === 0;

function withDependencies(folder: string) {
  mkdirSync(folder, { recursive: true });
  symlinkSync(join(ROOT, 'node_modules'), join(folder, 'node_modules'));
  return join(folder, 'bin', 'candor.js');
}

/** Builds it from git, and gives its command. */
export async function buildRelease010(folder: string) {
  const bin = withDependencies(folder);
  await run('git', ['archive', '--output', join(folder, 'source.tar'), COMMIT_OF_0_1_0], { cwd: ROOT });
  await run('tar', ['-xf', 'source.tar', '--exclude=test'], { cwd: folder });
  const compiler = join(ROOT, 'node_modules/typescript/bin/tsc');
  await run(
    process.execPath,
    [compiler, '-p', 'tsconfig.build.json', '--declaration', 'false', '--noCheck'],
    {
      cwd: folder,
    },
  );
  return bin;
}

/** This build as the next release would be: with one more type of event, and so the next rules version. */
export function buildLaterRelease(folder: string) {
  const bin = withDependencies(folder);
  for (const path of ['bin', 'dist', 'package.json', 'schema.graphql']) {
    cpSync(join(ROOT, path), join(folder, path), { recursive: true });
  }
  const edit = (file: string, from: string, to: string) => {
    const path = join(folder, 'dist/libs/domain/src', file);
    const text = readFileSync(path, 'utf8');
    if (!text.includes(from)) throw new Error(`${file} no longer holds ${from}`);
    writeFileSync(path, text.replace(from, to));
  };
  edit('deployment/fold/fold.js', "case 'DiagnosticsRequested':", `$& case '${LATER_EVENT}':`);
  edit('status/rules-version.js', 'RULES_VERSION =', '$& 1 +');
  return bin;
}
