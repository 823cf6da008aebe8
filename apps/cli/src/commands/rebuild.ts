import type { Command } from 'commander';
import { CandorError } from '#domain/errors';

export function register(program: Command): void {
  program
    .command('rebuild')
    .description('Rebuild the read models from the log')
    .action(() => {
      throw new CandorError('UNAVAILABLE', 'this build has no rebuild command');
    });
}
