import type { Command } from 'commander';
import { CandorError } from '#domain/errors';

export function register(program: Command): void {
  program
    .command('retry')
    .description('Try a failed or cancelled revision again')
    .action(() => {
      throw new CandorError('UNAVAILABLE', 'this build has no retry command');
    });
}
