import type { Command } from 'commander';
import { EXIT } from '#config/exit-codes';
import { HOUR_MS } from '#domain/time';
import { collect, paginate } from '#sdk/paging';
import {
  CreateEnvironmentDocument,
  DriverDeploymentListDocument,
  EditEnvironmentDocument,
  EnvironmentListDocument,
  PreviewEnvironmentEditDocument,
  RemoveEnvironmentDocument,
} from '../drivers/drivers.generated.js';
import { readParameters, withParameterOptions, type ParameterOptions } from '../drivers/parameter-options.js';
import { stateColour } from '../output/colour.js';
import { note, oneLine, print, printJson } from '../output/print.js';
import { printTable } from '../output/table.js';
import { textArgument } from '../shell/arguments.js';
import { connect, withServerOptions, type ServerOptions } from '../shell/connect.js';
import { addExamples } from '../shell/help.js';

const NAME = "an environment's name, or cluster/namespace";

interface EnvOptions extends ServerOptions, ParameterOptions {
  rollBackOnFailure?: boolean;
}

export function register(program: Command): void {
  const env = program
    .command('env')
    .description('Manage environments: namespaces with the parameters that every driver gets there.');
  const rollBack = 'roll a release that fails back to the last proven one';
  const adding = env
    .command('add')
    .description('Create an environment.')
    .argument('<name>', 'lower-case letters, digits and hyphens', textArgument)
    .requiredOption('--cluster <name>', 'its cluster', textArgument)
    .option('--namespace <name>', 'its namespace (default: its name)', textArgument)
    .option('--roll-back-on-failure', rollBack);
  addExamples(withServerOptions(withParameterOptions(adding)).action(add), [
    [
      'With a parameter for every app in it',
      'candor env add staging --cluster dev --param storage.class=standard',
    ],
  ]);

  const editing = env
    .command('edit')
    .description('Show what an edit would redeploy. If that is anything, it takes --yes.')
    .argument('<name>', NAME, textArgument)
    .option('--reset-params', 'start from no parameters')
    .option('--roll-back-on-failure', rollBack)
    .option('--no-roll-back-on-failure', 'stop doing that')
    .option('--why <text>', 'the reason, for the audit trail', textArgument)
    .option('--yes', 'save the edit, and redeploy');
  addExamples(withServerOptions(withParameterOptions(editing)).action(edit), [
    ['See what would be redeployed', 'candor env edit staging --param domain=staging.example.com'],
  ]);

  withServerOptions(env.command('list').description('List environments.')).action(list);
  withServerOptions(
    env
      .command('status')
      .description('Show what drivers have deployed, and what is proven.')
      .argument('[name]', `only this one: ${NAME}`, textArgument),
  ).action(status);
  withServerOptions(
    env
      .command('remove')
      .description('Forget an environment that holds nothing. Its namespace stays.')
      .argument('<name>', NAME, textArgument),
  ).action(remove);
}

async function add(
  name: string,
  options: EnvOptions & { cluster: string; namespace?: string },
): Promise<void> {
  const { cluster, namespace = name, rollBackOnFailure } = options;
  const input = { name, cluster, namespace, rollBackOnFailure, parameters: await readParameters(options) };
  const { createEnvironment: created } = await connect(options).request(CreateEnvironmentDocument, { input });
  if (options.json) printJson(created);
  else print(oneLine(`Created the environment ${created.name}, at ${created.id}.`));
}

async function edit(
  environment: string,
  options: EnvOptions & { resetParams?: boolean; why?: string; yes?: boolean },
): Promise<void> {
  const client = connect(options);
  const { resetParams: resetParameters, rollBackOnFailure, why } = options;
  const input = {
    environment,
    resetParameters,
    rollBackOnFailure,
    why,
    parameters: await readParameters(options),
  };
  const { edit: preview } = await client.request(PreviewEnvironmentEditDocument, { input });
  const saves = options.yes === true || preview.redeployments.length === 0;
  // It renders each deployment twice.
  const { edit: result } = saves
    ? await client.request(EditEnvironmentDocument, { input }, { timeoutMs: HOUR_MS })
    : { edit: preview };
  const { changes, redeployments } = result;
  if (redeployments.some(({ problem }) => problem)) process.exitCode = saves ? EXIT.failed : EXIT.badInput;
  if (options.json) return printJson({ ...result, saved: saves });
  if (redeployments.length > 0)
    printTable(
      ['DEPLOYMENT', 'APP VERSION', 'CHANGES', saves ? 'RESULT' : 'PROBLEM'],
      redeployments.map((each) => [
        each.deploymentId,
        each.appVersion,
        each.changes.join(','),
        each.problem ?? (each.revision && `revision ${each.revision}`),
      ]),
    );
  if (!saves) return note('\nNothing was changed. Add --yes to save the edit and redeploy these.');
  print(
    oneLine(
      changes.length > 0
        ? `Saved ${changes.join(', ')} in ${result.environment.name}.`
        : 'The environment is as it was.',
    ),
  );
}

async function list(options: ServerOptions): Promise<void> {
  const { environments } = await connect(options).request(EnvironmentListDocument, {});
  if (options.json) return printJson(environments);
  if (environments.length === 0) return note('There is no environment. Create one with "candor env add".');
  printTable(
    ['ENVIRONMENT', 'CLUSTER', 'NAMESPACE', 'ON FAILURE', 'PARAMETERS'],
    environments.map((each) => [
      each.name,
      each.cluster,
      each.namespace,
      each.rollBackOnFailure ? 'roll back' : 'stay',
      each.parameters === null ? null : JSON.stringify(each.parameters),
    ]),
  );
}

async function status(environment: string | undefined, options: ServerOptions): Promise<void> {
  const client = connect(options);
  const deployments = await collect(
    paginate((page) => client.request(DriverDeploymentListDocument, { environment, ...page })),
  );
  if (options.json) return printJson(deployments);
  if (deployments.length === 0) return note('No driver has deployed anything here.');
  const { environments } = await client.request(EnvironmentListDocument, {});
  printTable(
    ['APP', 'ENVIRONMENT', 'PHASE', 'WANTED', 'SERVING', 'PROVEN', 'DRIVER', 'ID'],
    deployments.map(({ status: { id, name, phase }, revision: { driver }, serving, proven }) => [
      name,
      environments.find((each) => id === `${each.id}/${name}`)?.name,
      { text: phase, colour: stateColour(phase) },
      driver?.appVersion,
      serving?.driver?.appVersion,
      proven ? 'yes' : 'no',
      `${driver?.driver}@${driver?.driverVersion}`,
      id,
    ]),
  );
}

async function remove(environment: string, options: ServerOptions): Promise<void> {
  const { removeEnvironment: removed } = await connect(options).request(RemoveEnvironmentDocument, {
    environment,
  });
  if (options.json) printJson(removed);
  else print(oneLine(`Removed the environment ${removed.name}.`));
}
