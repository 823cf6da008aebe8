import type { Command } from 'commander';
import { CandorError } from '#domain/errors';

export function register(program: Command): void {
  program
    .command('rollback')
    .description('Go back to an earlier revision')
    .action(() => {
      throw new CandorError('UNAVAILABLE', 'this build has no rollback command');
    });
}
