import type { Command } from 'commander';
import { CandorError } from '#domain/errors';

export function register(program: Command): void {
  program
    .command('serve')
    .description('Run the API, projector and console in one process')
    .action(() => {
      throw new CandorError('UNAVAILABLE', 'this build has no serve command');
    });
}
