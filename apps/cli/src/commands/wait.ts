import type { Command } from 'commander';
import { CandorError } from '#domain/errors';

export function register(program: Command): void {
  program
    .command('wait')
    .description('Wait for proof that a release runs')
    .action(() => {
      throw new CandorError('UNAVAILABLE', 'this build has no wait command');
    });
}
