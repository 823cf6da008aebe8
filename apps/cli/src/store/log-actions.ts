import type { ArchiveFile, ArchiveSummary } from '#archive/read-archive';
import type { Verification } from '#archive/verify-log';
import { EXIT } from '#config/exit-codes';
import { usageError } from '#domain/errors';
import { note, oneLine, print, printJson } from '../output/print.js';
import { withArchive, writeArchive } from './archive-files.js';
import { counted, withProgress } from './progress.js';
import { noteUnfoldable, runRebuild } from './rebuild-actions.js';
import { withStore } from './with-store.js';

const MAX_PROBLEMS_SHOWN = 50;

interface Options {
  json?: boolean;
  withOperational?: boolean;
}

/** With what to say if there is no problem. */
type Verdict = Verification & { whole: string };

const listTables = (counts: Record<string, number>): string =>
  Object.entries(counts)
    .filter(([, rows]) => rows > 0)
    .map(([table, rows]) => `${table} (${counted(rows, 'row')})`)
    .join(', ');

export async function exportAction(path: string, { json, withOperational = false }: Options): Promise<void> {
  if (path === '-' && json) throw usageError('--json and "-" both need standard output. Name a file.');
  const { exportLog } = await import('#archive/export-log');
  const result = await withStore((store) =>
    withProgress('Exporting', (onProgress) =>
      exportLog(store, { withOperational, onProgress, write: (lines) => writeArchive(path, lines) }),
    ),
  );
  if (result.unreadable > 0)
    note(`${counted(result.unreadable, 'event')} could not be read. Run: candor log verify`);
  if (json) return printJson(result);
  const say = path === '-' ? note : print;
  say(
    `Exported ${counted(result.events, 'event')} and the status history${path === '-' ? '' : ` to ${oneLine(path)}`}.`,
  );
  const [included, leftOut] = [result.included, result.leftOut].map(listTables);
  if (included) say(`Also in it: ${included}. These hold secrets, so keep it safe.`);
  if (leftOut) say(`Left out: ${leftOut}. Add --with-operational to take them along.`);
}

async function check(file: ArchiveFile): Promise<ArchiveSummary> {
  const { checkArchive } = await import('#archive/read-archive');
  return withProgress('Checking the export', (onProgress) => checkArchive(file, onProgress));
}

export function importAction(path: string, { json }: Options): Promise<void> {
  return withArchive(path, async (file) => {
    const summary = await check(file);
    const { importLog } = await import('#archive/import-log');
    const { deployments, unfoldable } = await withStore(
      async (store) => {
        await withProgress('Importing', (onProgress) => importLog(store, file, summary, onProgress));
        return runRebuild(store);
      },
      { create: true },
    );
    const { events, header } = summary;
    if (json) return printJson({ events, deployments, leftOut: header.leftOut, unfoldable });
    noteUnfoldable(unfoldable);
    print(`Imported ${counted(events, 'event')}, with ${counted(deployments, 'deployment')}.`);
    if (header.leftOut.length > 0) print(`The export had left out: ${oneLine(header.leftOut.join(', '))}.`);
    if (header.leftOut.includes('tokens')) print('Agents, workers and people need new tokens.');
  });
}

async function verifyFile(path: string): Promise<Verdict> {
  const { events, problems, header } = await withArchive(path, check);
  const whole = `The export is whole: ${counted(events, 'event')}, made at ${header.exportedAt}.`;
  return { events, problems, whole };
}

async function verifyConfiguredStore(): Promise<Verdict> {
  const { verifyStore } = await import('#archive/verify-log');
  const { events, problems } = await withStore((store) =>
    withProgress('Verifying', (onProgress) => verifyStore(store, { onProgress })),
  );
  const whole = `The log is whole (${counted(events, 'event')}), and the read models equal a fresh fold.`;
  return { events, problems, whole };
}

export async function verifyAction(path: string | undefined, { json }: Options): Promise<void> {
  const { events, problems, whole } = await (path === undefined ? verifyConfiguredStore() : verifyFile(path));
  if (problems.length > 0) process.exitCode = EXIT.failed;
  if (json) return printJson({ events, problems });
  if (problems.length === 0) return print(whole);
  for (const { kind, message } of problems.slice(0, MAX_PROBLEMS_SHOWN))
    print(`${kind}  ${oneLine(message)}`);
  const fix = problems.some(({ kind }) => kind === 'GAP' || kind === 'DAMAGED_EVENT')
    ? 'Only a backup can bring back lost or damaged events.'
    : problems.some(({ kind }) => kind === 'READ_MODEL')
      ? 'To mend the read models, run: candor rebuild'
      : 'The log is whole, but this release cannot fold all of it.';
  print(`Found ${counted(problems.length, 'problem')} in ${counted(events, 'event')}. ${fix}`);
}
