import type { Command } from 'commander';
import { CandorError } from '#domain/errors';

export function register(program: Command): void {
  program
    .command('retire')
    .description('Take a deployment out of service')
    .action(() => {
      throw new CandorError('UNAVAILABLE', 'this build has no retire command');
    });
}
