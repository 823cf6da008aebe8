import { createReadStream, createWriteStream } from 'node:fs';
import { mkdtemp, realpath, rename, rm, stat } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import type { ArchiveFile } from '#archive/read-archive';
import { usageError } from '#domain/errors';

const CHUNK_CHARACTERS = 64 * 1024;
const FILE_PROBLEMS: Record<string, string> = {
  ENOENT: 'there is no such file or folder',
  ENOTDIR: 'there is no such file or folder',
  EACCES: 'permission denied',
  EISDIR: 'it is a folder, not a file',
  ENOSPC: 'the disk is full',
};

function explain(error: unknown, name: string): unknown {
  const { code = '', syscall, message } = error as NodeJS.ErrnoException;
  return syscall ? usageError(`${name}: ${FILE_PROBLEMS[code] ?? message}`) : error;
}

/** An export is checked whole before it is used, so a pipe is first saved to a temporary file. */
export async function withArchive<T>(path: string, work: (file: ArchiveFile) => Promise<T>): Promise<T> {
  const name = path === '-' ? 'standard input' : path;
  if (path === '-' && process.stdin.isTTY)
    throw usageError('"-" reads standard input, but nothing is piped in.');
  let folder: string | undefined;
  try {
    if (path !== '-' && (await stat(path)).isFile()) return await work({ path, name });
    folder = await mkdtemp(join(tmpdir(), 'candor-'));
    const copy = join(folder, 'export');
    await pipeline(path === '-' ? process.stdin : createReadStream(path), createWriteStream(copy));
    return await work({ path: copy, name });
  } catch (error) {
    throw explain(error, name);
  } finally {
    if (folder) await rm(folder, { recursive: true });
  }
}

async function* inChunks(lines: AsyncIterable<string>): AsyncGenerator<string> {
  let chunk = '';
  for await (const line of lines) {
    chunk += line;
    if (chunk.length < CHUNK_CHARACTERS) continue;
    yield chunk;
    chunk = '';
  }
  yield chunk;
}

/** A file appears under its name only when it is whole, so a failed export never replaces a good one. */
export async function writeArchive(path: string, lines: AsyncIterable<string>): Promise<void> {
  const chunks = inChunks(lines);
  const writeTo = (output: Writable): Promise<void> =>
    path.endsWith('.gz') ? pipeline(chunks, createGzip(), output) : pipeline(chunks, output);
  if (path === '-') return pipeline(chunks, process.stdout, { end: false });

  const existing = await stat(path).catch(() => null);
  const target = existing?.isFile() ? await realpath(path) : path;
  const draft = `${target}.${process.pid}.partial`;
  try {
    if (existing && !existing.isFile()) return await writeTo(createWriteStream(path));
    await writeTo(createWriteStream(draft, { mode: 0o600, flush: true }));
    await rename(draft, target);
  } catch (error) {
    await rm(draft, { force: true }).catch(() => undefined);
    throw explain(error, path);
  }
}
