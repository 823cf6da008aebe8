import type { Command } from 'commander';
import { runsServer } from '../server/server-command.js';

export function register(program: Command): void {
  const command = program
    .command('api')
    .description('Run the API and console alone. Any number may share one PostgreSQL database');
  runsServer(
    command,
    ['api'],
    [['Run one replica', 'CANDOR_DATABASE_URL=postgres://candor@db/candor candor api']],
  );
}
