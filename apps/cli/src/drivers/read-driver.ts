import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { lstat, mkdtemp, readdir, readFile, realpath, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, sep } from 'node:path';
import { promisify } from 'node:util';
import type { Command } from 'commander';
import { CandorError, usageError } from '#domain/errors';
import { redact } from '#domain/text/redact';
import { MINUTE_MS } from '#domain/time';
import {
  CHART_FOLDER,
  DRIVER_FILE,
  driverTooLarge,
  MAX_DRIVER_BYTES,
  MAX_DRIVER_FILES,
  parseDriver,
  SCHEMA_FILE,
  type Driver,
  type DriverFiles,
} from '#drivers/driver';
import { problemWithFile } from '#kubernetes/input/file-problem';
import { textArgument } from '../shell/arguments.js';
import { requireProgram } from '../shell/require-program.js';

const GIT_URL = /^([a-z+]+:\/\/|[\w.-]+@[\w.-]+:)/;
const GIT_TIMEOUT_MS = 5 * MINUTE_MS;

export interface DriverSource {
  ref?: string;
  path?: string;
}

export function withSourceOptions(command: Command): Command {
  return command
    .option(
      '--ref <ref>',
      "for a git URL: a branch, tag or commit (default: the repository's HEAD)",
      textArgument,
    )
    .option('--path <folder>', "for a git URL: the driver's folder in the repository", textArgument);
}

/** `origin` is set for a git URL. */
export async function readDriver(
  source: string,
  { ref, path }: DriverSource,
): Promise<{ driver: Driver; origin?: string }> {
  if (!GIT_URL.test(source)) {
    if ((ref ?? path) !== undefined)
      throw usageError('--ref and --path go only with a git URL. For a local repository, use file://');
    return { driver: parseDriver(await readFolder(source)) };
  }
  requireProgram('git');
  const url = source.replace(/^(https?:\/\/)[^/]*@/, '$1');
  const checkout = await realpath(await mkdtemp(join(tmpdir(), 'candor-driver-')));
  const git = (...args: string[]): Promise<{ stdout: string }> =>
    promisify(execFile)('git', args, { cwd: checkout, timeout: GIT_TIMEOUT_MS }).catch(
      ({ stderr }: { stderr: string }) => {
        throw usageError(
          `cannot fetch ${ref ?? 'HEAD'} of ${url}: ${redact(stderr.replaceAll(source, url).trim()) || 'git did not end in time'}`,
        );
      },
    );
  try {
    await git('init', '--quiet');
    await git('fetch', '--quiet', '--depth=1', '--', source, ref ?? 'HEAD');
    await git('checkout', '--quiet', 'FETCH_HEAD');
    const commit = (await git('rev-parse', 'HEAD')).stdout.trim();
    const folder = await realpath(join(checkout, path ?? '')).catch(() => '');
    if (!(folder + sep).startsWith(checkout + sep))
      throw usageError(`--path: the repository has no folder ${path}`);
    return {
      driver: parseDriver(await readFolder(folder, path ?? url)),
      origin: `${url}${path ? `//${path}` : ''}@${commit}`,
    };
  } finally {
    await rm(checkout, { recursive: true, force: true });
  }
}

async function readFolder(folder: string, shown = folder): Promise<DriverFiles> {
  if (!existsSync(join(folder, DRIVER_FILE)))
    throw usageError(`${shown}: it is not a folder with a ${DRIVER_FILE}.`);
  const files: DriverFiles = {};
  let bytes = 0;
  const take = async (path: string): Promise<void> => {
    const stats = await lstat(join(folder, path));
    if (stats.isDirectory()) {
      // Editors and file managers leave hidden files, which must not change the digest.
      for (const name of await readdir(join(folder, path)))
        if (!name.startsWith('.') || name === '.helmignore') await take(`${path}/${name}`);
      return;
    }
    // A link in someone's repository could have any file of this machine sent to the server.
    if (!stats.isFile())
      throw usageError(`${path}: it is a link or a device. A driver holds only plain files.`);
    bytes += stats.size;
    if (bytes > MAX_DRIVER_BYTES || Object.keys(files).length >= MAX_DRIVER_FILES) throw driverTooLarge();
    files[path] = await readFile(join(folder, path), 'base64');
  };
  for (const path of [DRIVER_FILE, SCHEMA_FILE, CHART_FOLDER]) {
    if (!existsSync(join(folder, path))) continue;
    await take(path).catch((error: unknown) => {
      throw error instanceof CandorError ? error : usageError(`${path}: ${problemWithFile(error)}`);
    });
  }
  return files;
}
