import type { Command } from 'commander';
import { CandorError } from '#domain/errors';

export function register(program: Command): void {
  program
    .command('cluster')
    .description('Add, list and retire clusters')
    .action(() => {
      throw new CandorError('UNAVAILABLE', 'this build has no cluster command');
    });
}
