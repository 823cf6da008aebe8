import type { Command } from 'commander';
import { defineAction } from '../release/action.js';

export function register(program: Command): void {
  const command = program
    .command('retire')
    .description(
      'Take a deployment out of service. The applier deletes what it made for it. Its history stays.',
    );
  defineAction(command, {
    send: (client, input) => client.retireDeployment(input),
    sentence: ({ deploymentId }) => `Retired ${deploymentId}.`,
    examples: [['A preview that is done with', 'candor retire staging/previews/pr-812 --why "merged"']],
  });
}
