import { type Command, Option } from 'commander';
import { splitDeploymentId } from '#domain/identifiers';
import type { IntentInput, WorkKind } from '#sdk/types';
import { note } from '../output/print.js';
import { withAuthorOptions } from '../release/action.js';
import { cautionsFor } from '../release/cautions.js';
import { type Deadline, deadlineArgument } from '../release/deadline-argument.js';
import { readManifests } from '../release/read-manifests.js';
import { announce, type ReceiptOptions, withWaitOptions } from '../release/receipt.js';
import { choicesArgument, repeatedArgument, textArgument } from '../shell/arguments.js';
import { connect, type ServerOptions, withServerOptions } from '../shell/connect.js';
import { addExamples } from '../shell/help.js';
import { checkId, suggestingIds } from '../status/near-matches.js';

interface DeployOptions extends ServerOptions, ReceiptOptions, Omit<IntentInput, 'deploymentId'> {
  file?: string[];
  image?: string[];
  build?: boolean;
  deadline?: Deadline[];
}

export function register(program: Command): void {
  const command = program
    .command('deploy')
    .description(
      'Record the intent to deploy, which opens a revision. With manifests, the applier applies them. ' +
        'Without, Candor expects the change to reach the cluster by your own means.',
    )
    .argument('<id>', 'cluster/namespace/name')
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
      // A task changes no phase, so a wait would pass on the deployment whatever became of the task.
      new Option('--task <name>', 'queue a one-off task, such as a backup, and open no revision')
        .argParser(textArgument)
        .conflicts(['build', 'work', 'file', 'wait']),
    )
    .option('--retry-safe', 'queue the work again if its worker is lost (the default, but for a task)')
    .option('--no-retry-safe', 'never queue the work again')
    .option('--unchanged', 'the pod template stays as it is, so the images may match what runs now')
    .option(
      '--deadline <name=value>',
      'override a deadline, such as build=1h or restarts=1; may be repeated',
      deadlineArgument,
    )
    .option(
      '--idempotency-key <key>',
      'repeating the command with this key records nothing new',
      textArgument,
    )
    .option('--correlation-id <id>', 'ties its events together, such as the id of a CI run', textArgument);
  addExamples(withServerOptions(withWaitOptions(withAuthorOptions(command))).action(deploy), [
    ['Apply manifests and wait for proof', 'candor deploy prod/shop/web -f web.yaml --wait'],
    [
      'Build a commit, then apply',
      'candor deploy prod/shop/web -f web.yaml --build --source "$GIT_COMMIT" --wait',
    ],
    [
      'Announce what your own tools will apply',
      'candor deploy prod/shop/web --image registry.example/web:2.4',
    ],
    ['Queue a task', 'candor deploy prod/shop/db --task backup'],
  ]);
}

async function deploy(deploymentId: string, options: DeployOptions): Promise<void> {
  const client = connect(options);
  await checkId(client, deploymentId);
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
  if (!task) for (const caution of await cautionsFor(client, intent, receipt)) note(`warning: ${caution}`);
  const sentence = task
    ? `Queued the task ${task} for ${deploymentId}.`
    : `Recorded revision ${receipt.revision} of ${deploymentId}.`;
  await announce(client, receipt, sentence, options);
}

function workOf({ task, build, file, work }: DeployOptions): WorkKind[] | null | undefined {
  if (task) return ['TASK'];
  if (build) return file ? ['BUILD', 'APPLY'] : ['BUILD'];
  return work;
}
