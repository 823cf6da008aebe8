import type { Command } from 'commander';
import { textArgument } from '../shell/arguments.js';
import { addExamples } from '../shell/help.js';
import type { StartOptions } from '../start/options.js';

export function register(program: Command): void {
  const command = program
    .command('start')
    .description('Try Candor in one process: on your current cluster, read-only, or else on a recording')
    .option('--demo', 'play the bundled recording, even if there is a cluster')
    .option('--kubeconfig <file>', 'default: as kubectl', textArgument)
    .option('--context <name>', 'default: the current context', textArgument);
  addExamples(command, [
    ['See your own cluster', 'candor start'],
    ['See a good rollout, a bad one and other faults', 'candor start --demo'],
  ]).action(async (options: StartOptions) => (await import('../start/start.js')).start(options));
}
