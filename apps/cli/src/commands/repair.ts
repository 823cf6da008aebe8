import type { Command } from 'commander';
import { CandorError } from '#domain/errors';

export function register(program: Command): void {
  program
    .command('repair')
    .description('Suspend or resume drift repair')
    .action(() => {
      throw new CandorError('UNAVAILABLE', 'this build has no repair command');
    });
}
