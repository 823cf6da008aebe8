import type { Command } from 'commander';
import { CandorError } from '#domain/errors';

export function register(program: Command): void {
  program
    .command('diagnose')
    .description("Fetch a deployment's pod states, events and last log lines")
    .action(() => {
      throw new CandorError('UNAVAILABLE', 'this build has no diagnose command');
    });
}
