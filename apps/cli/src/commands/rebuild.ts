import type { Command } from 'commander';
import { addExamples } from '../shell/help.js';
import { dryRunAction, rebuildAction } from '../store/rebuild-actions.js';
import { STORE_HELP } from '../store/with-store.js';

export function register(program: Command): void {
  const command = program
    .command('rebuild')
    .description(
      'Build new read models from the log beside the live ones, then switch to them. On PostgreSQL, servers go on ' +
        `answering meanwhile. If it is stopped, the next run resumes. ${STORE_HELP}`,
    )
    .option('--dry-run', 'list the statuses that would change, and change nothing')
    .option('--json', 'print the result as JSON')
    .action(({ dryRun = false, json = false }: { dryRun?: boolean; json?: boolean }) =>
      dryRun ? dryRunAction(json) : rebuildAction(json),
    );
  addExamples(command, [['What would this release judge otherwise?', 'candor rebuild --dry-run']]);
}
