import type { Command } from 'commander';
import { CandorError } from '#domain/errors';

export function register(program: Command): void {
  program
    .command('webhook')
    .description('Manage notifications')
    .action(() => {
      throw new CandorError('UNAVAILABLE', 'this build has no webhook command');
    });
}
