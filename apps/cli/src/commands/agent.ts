import type { Command } from 'commander';
import { CandorError } from '#domain/errors';

export function register(program: Command): void {
  program
    .command('agent')
    .description('Observe a cluster and report to the server')
    .action(() => {
      throw new CandorError('UNAVAILABLE', 'this build has no agent command');
    });
}
