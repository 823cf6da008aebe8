import { type Command, Option } from 'commander';
import { usageError } from '#domain/errors';
import type { Selector } from '#engine/gate/selector';
import { printJson } from '../output/print.js';
import { integerArgument, onceArgument } from '../shell/arguments.js';
import { connect, type ServerOptions, withServerOptions } from '../shell/connect.js';
import { addExamples } from '../shell/help.js';
import { checkId } from '../status/near-matches.js';
import { runWait, type WaitOptions, withTimeoutOption } from '../wait/run-wait.js';

type Options = ServerOptions & WaitOptions & Selector & { stack?: string };

const EXIT_CODES = `
Exit codes:
  0  proven: RUNNING, SUCCEEDED or STOPPED
  1  FAILED or DEGRADED
  2  bad usage
  3  superseded or cancelled
  4  no proof in time
  5  the server could not be reached or refused`;

export function register(program: Command): void {
  const command = program
    .command('wait')
    .description(
      'Wait for proof that a release runs, and end early with the cause if it fails. ' +
        'Only a view of the cluster taken after the wait began counts as proof.',
    )
    .argument('[ids...]', 'cluster/namespace/name')
    .option('--stack <name>', 'every deployment of a stack, such as cluster/namespace/release', onceArgument)
    .addOption(
      new Option('--revision <number>', 'this revision')
        .argParser(integerArgument(1))
        .conflicts(['source', 'image', 'stack']),
    )
    .addOption(
      new Option('--source <ref>', 'the revision with this source, such as a git commit')
        .argParser(onceArgument)
        .conflicts('image'),
    )
    .option('--image <ref>', 'the revision with this image', onceArgument);
  addExamples(withServerOptions(withTimeoutOption(command)).action(wait), [
    ['After kubectl', 'kubectl apply -f web.yaml && candor wait prod/shop/web'],
    ['After Helm', 'helm upgrade --install shop ./chart -n shop && candor wait --stack prod/shop/shop'],
    ['Before Argo CD or Flux has synced', 'candor wait prod/shop/web --source "$GIT_COMMIT" --timeout 20m'],
  ]).addHelpText('after', EXIT_CODES);
}

async function wait(given: string[], options: Options): Promise<void> {
  const { stack, revision, source, image } = options;
  const ids = [...new Set(given)];
  if (ids.length === 0 && stack === undefined) throw usageError('name what to wait for: an id, or --stack');
  if (ids.length > 0 && stack !== undefined) throw usageError('give ids or --stack, not both');
  if (ids.length > 1 && revision !== undefined) {
    throw usageError('--revision takes one id, since each deployment numbers its own revisions');
  }
  const client = connect(options);
  for (const id of ids) await checkId(client, id);
  const statuses = await runWait(client, { ids, stack, selector: { revision, source, image } }, options);
  if (options.json) printJson(given.length === 1 ? (statuses[0] ?? null) : statuses);
}
