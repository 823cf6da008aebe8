import type { Command } from 'commander';
import { splitDeploymentId } from '#domain/identifiers';
import type { RestoreInput } from '#sdk/types';
import { readParameters, withParameterOptions, type ParameterOptions } from '../drivers/parameter-options.js';
import { targetOf, withTarget, type EnvOption } from '../drivers/target.js';
import { withAuthorOptions, withKeyOption } from '../release/action.js';
import { announce } from '../release/receipt.js';
import { integerArgument, textArgument } from '../shell/arguments.js';
import { connect, withServerOptions, type ServerOptions } from '../shell/connect.js';
import { addExamples } from '../shell/help.js';
import { withTimeoutOption } from '../wait/run-wait.js';
import type { WaitOptions } from '../wait/show-gate.js';

interface RestoreOptions
  extends ServerOptions, WaitOptions, ParameterOptions, EnvOption, Omit<RestoreInput, 'deploymentId'> {
  from?: string;
  wait: boolean;
}

export function register(program: Command): void {
  const command = withTarget(program.command('restore'))
    .description(
      "Replace a deployment's data with a backup's, under that backup's version, and wait until it is proven RUNNING.",
    )
    .requiredOption('--backup <id>', 'from "candor backup --list"', integerArgument(1))
    .option(
      '--from <source>',
      'whose backup it is, if not its own: an environment, or the id of a deployment',
      textArgument,
    )
    .option('--why <text>', 'the reason, for the audit trail', textArgument)
    .option('--no-wait', 'only record it');
  const complete = withServerOptions(
    withTimeoutOption(withAuthorOptions(withKeyOption(withParameterOptions(command)))),
  );
  addExamples(complete.action(restore), [
    ['Undo a bad upgrade', 'candor restore notes --env production --backup 4'],
    [
      "Fill staging with production's data",
      'candor restore notes --env staging --from production --backup 4',
    ],
  ]);
}

async function restore(given: string, options: RestoreOptions): Promise<void> {
  const client = connect(options);
  const deploymentId = await targetOf(client, given, options.env);
  const { backup, why, expectedRevision, idempotencyKey, onBehalfOf, from: source = deploymentId } = options;
  const from =
    source.split('/').length === 3
      ? source
      : await targetOf(client, splitDeploymentId(deploymentId).name, source);
  const parameters = await readParameters(options);
  const receipt = await client.restore({
    deploymentId,
    backup,
    from,
    parameters,
    why,
    expectedRevision,
    idempotencyKey,
    onBehalfOf,
  });
  await announce(
    client,
    receipt,
    `Restoring backup ${backup} of ${from}, as revision ${receipt.revision} of ${deploymentId}.`,
    { ...options, requireRunning: true },
  );
}
