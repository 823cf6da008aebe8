import type { Command } from 'commander';
import { CandorError } from '#domain/errors';

export function register(program: Command): void {
  program
    .command('explain')
    .description('Judge saved kubectl output, with no server')
    .action(() => {
      throw new CandorError('UNAVAILABLE', 'this build has no explain command');
    });
}
