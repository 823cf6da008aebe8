import type { Command } from 'commander';
import { CandorError } from '#domain/errors';

export function register(program: Command): void {
  program
    .command('api')
    .description('Run the API and console alone')
    .action(() => {
      throw new CandorError('UNAVAILABLE', 'this build has no api command');
    });
}
