import type { Command } from 'commander';
import { defineAction } from '../release/action.js';

export function register(program: Command): void {
  const command = program
    .command('cancel')
    .description(
      'Cancel the revision that is under way, and its work. What is already in the cluster stays there.',
    );
  defineAction(command, {
    send: (client, input) => client.cancelDeployment(input),
    sentence: ({ deploymentId, revision }) => `Cancelled revision ${revision} of ${deploymentId}.`,
    examples: [
      [
        'Only if it is still revision 7',
        'candor cancel prod/shop/web --expected-revision 7 --why "wrong branch"',
      ],
    ],
  });
}
