import type { Command } from 'commander';
import { CandorError } from '#domain/errors';

export function register(program: Command): void {
  program
    .command('work')
    .description('Run a build or task under a lease')
    .action(() => {
      throw new CandorError('UNAVAILABLE', 'this build has no work command');
    });
}
