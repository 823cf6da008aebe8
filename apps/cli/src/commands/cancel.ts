import type { Command } from 'commander';
import { CandorError } from '#domain/errors';

export function register(program: Command): void {
  program
    .command('cancel')
    .description('Cancel the revision that is under way')
    .action(() => {
      throw new CandorError('UNAVAILABLE', 'this build has no cancel command');
    });
}
