import type { Command } from 'commander';
import { defineAction } from '../release/action.js';

export function register(program: Command): void {
  const repair = program.command('repair').description("Suspend or resume the applier's repair of drift.");
  defineAction(repair.command('suspend').description('Leave changes made by hand in place.'), {
    send: (client, input) => client.setRepairSuspended({ ...input, suspended: true }),
    sentence: ({ deploymentId }) => `Suspended the repair of ${deploymentId}.`,
    examples: [['Before a fix by hand', 'candor repair suspend prod/shop/web --why "incident 4312"']],
  });
  defineAction(repair.command('resume').description('Put the manifests back in force.'), {
    send: (client, input) => client.setRepairSuspended({ ...input, suspended: false }),
    sentence: ({ deploymentId }) => `Resumed the repair of ${deploymentId}.`,
    examples: [['Once the fix is in the manifests', 'candor repair resume prod/shop/web']],
  });
}
