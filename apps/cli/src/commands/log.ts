import type { Command } from 'commander';
import { CandorError } from '#domain/errors';

export function register(program: Command): void {
  program
    .command('log')
    .description('Export, import and verify the event log')
    .action(() => {
      throw new CandorError('UNAVAILABLE', 'this build has no log command');
    });
}
