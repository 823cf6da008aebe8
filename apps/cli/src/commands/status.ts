import type { Command } from 'commander';
import { CandorError } from '#domain/errors';

export function register(program: Command): void {
  program
    .command('status')
    .description('Show what state deployments are in')
    .action(() => {
      throw new CandorError('UNAVAILABLE', 'this build has no status command');
    });
}
