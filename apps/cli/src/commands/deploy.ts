import { Option, type Command } from 'commander';
import { splitDeploymentId } from '#domain/identifiers';
import type { IntentInput, IntentReceipt, WorkKind } from '#sdk/types';
import {
  deployWithDriver,
  usesDriver,
  withDriverOptions,
  type DriverOptions,
} from '../drivers/deploy-with-driver.js';
import { targetOf, withTarget } from '../drivers/target.js';
import { note } from '../output/print.js';
import { withAuthorOptions, withKeyOption } from '../release/action.js';
import { cautionsFor } from '../release/cautions.js';
import { deadlineArgument, type Deadline } from '../release/deadline-argument.js';
import { readManifests } from '../release/read-manifests.js';
import { announce, withWaitOptions, type ReceiptOptions } from '../release/receipt.js';
import { announceTask } from '../release/task.js';
import { choicesArgument, repeatedArgument, textArgument } from '../shell/arguments.js';
import { connect, withServerOptions, type ServerOptions } from '../shell/connect.js';
import { addExamples } from '../shell/help.js';
import { suggestingIds } from '../status/near-matches.js';

interface DeployOptions
  extends ServerOptions, ReceiptOptions, DriverOptions, Omit<IntentInput, 'deploymentId'> {
  file?: string[];
  deadline?: Deadline[];
}

export function register(program: Command): void {
  const command = withTarget(program.command('deploy'))
    .description(
      'Record the intent to deploy, which opens a revision. With manifests or a driver, the applier applies them. ' +
        'Without, Candor expects the change to reach the cluster by your own means.',
    )
    .option(
      '-f, --file <path>',
      'manifests for the applier: a file, a folder, or - for standard input; may be repeated',
      repeatedArgument,
    )
    .option('--image <ref>', 'an image of the revision; may be repeated', repeatedArgument)
    .option('--source <ref>', 'what is deployed, such as a git commit', textArgument)
    .option('--stack <name>', 'the stack that it belongs to', textArgument)
    .option('--build', 'queue a build first, whose artifact becomes the image')
    .addOption(
      new Option('--work <kinds>', 'exactly which work to queue: build, apply or both')
        .argParser(choicesArgument<WorkKind>(['BUILD', 'APPLY']))
        .conflicts('build'),
    )
    .addOption(
      new Option('--task <name>', 'queue a one-off task, such as a backup, and open no revision')
        .argParser(textArgument)
        .conflicts(['build', 'work', 'file']),
    )

    .option('--retry-safe', 'queue the work again if its worker is lost (the default, but for a task)')
    .option('--no-retry-safe', 'never queue the work again')
    .option('--unchanged', 'the pod template stays as it is, so the images may match what runs now')
    .option(
      '--deadline <name=value>',
      'override a deadline, such as build=1h or restarts=1; may be repeated',
      deadlineArgument,
    )

    .option('--correlation-id <id>', 'ties its events together, such as the id of a CI run', textArgument);
  addExamples(
    withServerOptions(withWaitOptions(withAuthorOptions(withKeyOption(withDriverOptions(command))))).action(
      deploy,
    ),
    [
      ['Apply manifests and wait for proof', 'candor deploy prod/shop/web -f web.yaml --wait'],
      [
        'Build a commit, then apply',
        'candor deploy prod/shop/web -f web.yaml --build --source "$GIT_COMMIT" --wait',
      ],
      [
        'Announce what your own tools will apply',
        'candor deploy prod/shop/web --image registry.example/web:2.4',
      ],
      ['Deploy with a driver', 'candor deploy notes --env staging --driver notes --app-version 2 --wait'],
      [
        'Run a task, and print its result',
        'candor deploy prod/shop/db --task backup --param keep=30d --wait',
      ],
    ],
  );
}

async function deploy(given: string, options: DeployOptions): Promise<void> {
  const client = connect(options);
  const deploymentId = await targetOf(client, given, options.env);
  const recorded = (receipt: IntentReceipt): Promise<void> =>
    announce(client, receipt, `Recorded revision ${receipt.revision} of ${deploymentId}.`, options);
  if (usesDriver(options)) return recorded(await deployWithDriver(client, deploymentId, options));
  const {
    stack,
    source,
    task,
    retrySafe,
    unchanged,
    idempotencyKey,
    correlationId,
    expectedRevision,
    onBehalfOf,
  } = options;
  const intent = {
    deploymentId,
    images: options.image,
    manifests: options.file && (await readManifests(options.file, splitDeploymentId(deploymentId).namespace)),
    work: workOf(options),
    deadlines: options.deadline,
    parameters: options.param,
    stack,
    source,
    task,
    retrySafe,
    unchanged,
    idempotencyKey,
    correlationId,
    expectedRevision,
    onBehalfOf,
  };
  const receipt = await suggestingIds(client, deploymentId, client.recordIntent(intent));
  if (task) return announceTask(client, receipt, task, options);
  for (const caution of await cautionsFor(client, intent, receipt)) note(`warning: ${caution}`);
  await recorded(receipt);
}

function workOf({ task, build, file, work }: DeployOptions): WorkKind[] | null | undefined {
  if (task) return ['TASK'];
  if (build) return file ? ['BUILD', 'APPLY'] : ['BUILD'];
  return work;
}
