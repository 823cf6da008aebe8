import type { Command } from 'commander';
import { runsServer } from '../server/server-command.js';

export function register(program: Command): void {
  const command = program.command('serve').description('Run the API, projector and console in one process');
  runsServer(
    command,
    ['api', 'projector'],
    [
      ['Try it, on the embedded database', 'candor serve'],
      [
        'Serve a network, on PostgreSQL',
        'CANDOR_HOST=0.0.0.0 CANDOR_DATABASE_URL=postgres://candor@db/candor candor serve',
      ],
    ],
  );
}
