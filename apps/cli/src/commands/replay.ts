import type { Command } from 'commander';
import { CandorError } from '#domain/errors';

export function register(program: Command): void {
  program
    .command('replay')
    .description('Fold an exported log, with no server')
    .action(() => {
      throw new CandorError('UNAVAILABLE', 'this build has no replay command');
    });
}
