import type { Command } from 'commander';

export type Example = [purpose: string, commandLine: string];

export function addExamples(command: Command, examples: Example[]): Command {
  const lines = examples.map(([purpose, commandLine]) => `  # ${purpose}\n  ${commandLine}`);
  return command.addHelpText('after', `\nExamples:\n${lines.join('\n\n')}`);
}
