import type { Command } from 'commander';
import { defineAction } from '../release/action.js';
import { textArgument } from '../shell/arguments.js';

export function register(program: Command): void {
  const command = program
    .command('cancel')
    .description(
      'Cancel the revision that is under way, and its work. What is already in the cluster stays there.',
    )
    .option('--task <name>', 'cancel this task, and leave the revision alone', textArgument);
  const task = (): string | undefined => command.opts<{ task?: string }>().task;
  defineAction(command, {
    send: (client, input) => client.cancelDeployment({ ...input, task: task() }),
    sentence: ({ deploymentId, revision }) =>
      `Cancelled ${task() ? `the task ${task()}` : `revision ${revision}`} of ${deploymentId}.`,
    examples: [
      [
        'Only if it is still revision 7',
        'candor cancel prod/shop/web --expected-revision 7 --why "wrong branch"',
      ],
    ],
  });
}
