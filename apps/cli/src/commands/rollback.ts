import type { Command } from 'commander';
import { defineAction } from '../release/action.js';
import { withWaitOptions } from '../release/receipt.js';
import { integerArgument } from '../shell/arguments.js';

export function register(program: Command): void {
  const command = program
    .command('rollback')
    .description('Open a revision with the content of an earlier one.')
    .option(
      '--to <revision>',
      'the revision to go back to (default: the last that succeeded)',
      integerArgument(1),
    );
  defineAction(withWaitOptions(command), {
    send: (client, input) =>
      client.rollBackDeployment({ ...input, toRevision: command.opts<{ to?: number }>().to }),
    sentence: ({ deploymentId, revision }) => `Rolling ${deploymentId} back, as revision ${revision}.`,
    examples: [
      ['To the last good revision', 'candor rollback prod/shop/web --why "checkout errors" --wait'],
      ['See what there is to go back to', 'candor history prod/shop/web --revisions'],
    ],
  });
}
