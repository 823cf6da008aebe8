import type { Command } from 'commander';
import { runsServer } from '../server/server-command.js';

export function register(program: Command): void {
  const command = program
    .command('projector')
    .description(
      'Run the projector alone, with probes and metrics. Of several, one works and the rest stand by',
    );
  runsServer(
    command,
    ['projector'],
    [
      [
        'Run beside an API on one machine',
        'CANDOR_PORT=4781 CANDOR_DATABASE_URL=postgres://candor@db/candor candor projector',
      ],
    ],
  );
}
