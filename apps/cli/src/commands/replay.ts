import type { Command } from 'commander';
import { textArgument, timeArgument } from '../shell/arguments.js';
import { addExamples } from '../shell/help.js';
import { replayAction } from '../store/replay-action.js';

export function register(program: Command): void {
  const command = program
    .command('replay')
    .description('Fold an exported log with the rules of this release. It needs no server and no database.')
    .argument('<file>', 'made by candor log export; - for standard input', textArgument)
    .option('--at <time>', 'stop at this instant (default: the last event)', timeArgument)
    .option('--deployment <id>', 'only this one, in detail', textArgument)
    .option('--step', 'show each event and what it changed')
    .option('--json', 'print an array of DeploymentStatus, or of the steps')
    .action(replayAction);
  addExamples(command, [
    ['What did users see at 14:02?', 'candor replay candor.jsonl --at 2026-03-01T14:02:00Z'],
    ['How did it come to that?', 'candor replay candor.jsonl --deployment prod/shop/web --step'],
  ]);
}
