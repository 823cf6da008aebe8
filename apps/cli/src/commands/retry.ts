import type { Command } from 'commander';
import { defineAction } from '../release/action.js';
import { withWaitOptions } from '../release/receipt.js';

export function register(program: Command): void {
  const command = program.command('retry').description('Try a failed or cancelled revision again.');
  defineAction(withWaitOptions(command), {
    send: (client, input) => client.retryDeployment(input),
    sentence: ({ deploymentId, revision }) => `Trying ${deploymentId} again, as revision ${revision}.`,
    examples: [['After a passing fault', 'candor retry prod/shop/web --why "the registry is back" --wait']],
  });
}
