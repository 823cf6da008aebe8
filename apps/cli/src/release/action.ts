import type { Command } from 'commander';
import type { CandorClient } from '#sdk/client';
import type { DeploymentStatus } from '#sdk/schema.generated';
import type { ActionInput, IntentReceipt } from '#sdk/types';
import { integerArgument, textArgument } from '../shell/arguments.js';
import { connect, type ServerOptions, withServerOptions } from '../shell/connect.js';
import { addExamples, type Example } from '../shell/help.js';
import { checkId, suggestingIds } from '../status/near-matches.js';
import { announce, type ReceiptOptions } from './receipt.js';

type ActionOptions = ServerOptions & ReceiptOptions & Omit<ActionInput, 'deploymentId'>;

interface Action {
  send(client: CandorClient, input: ActionInput): Promise<IntentReceipt>;
  /** `status` is null if it cannot be read yet. */
  sentence(receipt: IntentReceipt, status: DeploymentStatus | null): string;
  /** Runs in place of the action when it gives a promise. */
  instead?(client: CandorClient, deploymentId: string): Promise<void> | undefined;
  examples: Example[];
}

export function withAuthorOptions(command: Command): Command {
  return command
    .option(
      '--expected-revision <number>',
      'refuse unless this is the desired revision now',
      integerArgument(0),
    )
    .option('--on-behalf-of <name>', 'the person that this token acts for', textArgument);
}

export const withKeyOption = (command: Command): Command =>
  command.option(
    '--idempotency-key <key>',
    'repeating the command with this key records nothing new',
    textArgument,
  );

/** Completes a command that acts on one deployment, and records who did it and why. */
export function defineAction(command: Command, action: Action): void {
  command
    .argument('<id>', 'cluster/namespace/name')
    .option('--why <text>', 'the reason, for the audit trail', textArgument);
  addExamples(withServerOptions(withAuthorOptions(command)), action.examples).action(
    async (deploymentId: string, options: ActionOptions) => {
      const { why, expectedRevision, onBehalfOf } = options;
      const client = connect(options);
      await checkId(client, deploymentId);
      const other = action.instead?.(client, deploymentId);
      if (other) return other;
      const input = { deploymentId, why, expectedRevision, onBehalfOf };
      const receipt = await suggestingIds(client, deploymentId, action.send(client, input));
      await announce(client, receipt, (status) => action.sentence(receipt, status), options);
    },
  );
}
