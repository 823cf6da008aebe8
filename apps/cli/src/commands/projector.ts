import type { Command } from 'commander';
import { CandorError } from '#domain/errors';

export function register(program: Command): void {
  program
    .command('projector')
    .description('Run the projector alone')
    .action(() => {
      throw new CandorError('UNAVAILABLE', 'this build has no projector command');
    });
}
