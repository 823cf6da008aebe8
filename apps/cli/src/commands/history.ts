import type { Command } from 'commander';
import { CandorError } from '#domain/errors';

export function register(program: Command): void {
  program
    .command('history')
    .description('Show a timeline, or query the audit trail')
    .action(() => {
      throw new CandorError('UNAVAILABLE', 'this build has no history command');
    });
}
