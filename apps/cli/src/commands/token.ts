import type { Command } from 'commander';
import { CandorError } from '#domain/errors';

export function register(program: Command): void {
  program
    .command('token')
    .description('Create, list and revoke tokens')
    .action(() => {
      throw new CandorError('UNAVAILABLE', 'this build has no token command');
    });
}
