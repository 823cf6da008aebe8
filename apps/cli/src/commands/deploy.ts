import type { Command } from 'commander';
import { CandorError } from '#domain/errors';

export function register(program: Command): void {
  program
    .command('deploy')
    .description('Record the intent to deploy')
    .action(() => {
      throw new CandorError('UNAVAILABLE', 'this build has no deploy command');
    });
}
