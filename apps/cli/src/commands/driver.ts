import { Option, type Command } from 'commander';
import { DRIVER_JOBS } from '#domain/drivers/driver-content';
import { usageError } from '#domain/errors';
import { printable } from '#domain/text/printable';
import { checkDriver, sampleInput } from '#drivers/check-driver';
import { checkParameters } from '#drivers/check-parameters';
import { manifestsOf, renderDriver, requireJob } from '#drivers/render-driver';
import {
  AddDriverDocument,
  DriverListDocument,
  RenderRevisionDocument,
} from '../drivers/drivers.generated.js';
import { readParameters, withParameterOptions, type ParameterOptions } from '../drivers/parameter-options.js';
import { readDriver, withSourceOptions, type DriverSource } from '../drivers/read-driver.js';
import { note, oneLine, print, printJson, printPaced } from '../output/print.js';
import { printTable } from '../output/table.js';
import { formatTime } from '../output/time.js';
import { integerArgument, textArgument } from '../shell/arguments.js';
import { connect, withServerOptions, type ServerOptions } from '../shell/connect.js';
import { addExamples } from '../shell/help.js';

const SOURCE = 'a folder, or a git URL';

interface RenderOptions extends DriverSource, ParameterOptions, ServerOptions {
  appVersion?: string;
  image?: string;
  job?: string;
  deployment?: string;
  revision?: number;
}

export function register(program: Command): void {
  const driver = program
    .command('driver')
    .description('Manage drivers, each of which says how one application is run.');
  const checking = driver
    .command('check')
    .description(
      'Check a driver, and render it for each app version that it supports. It needs helm, and no server.',
    )
    .argument('<source>', SOURCE, textArgument)
    .option('--json', 'print JSON');
  addExamples(withSourceOptions(checking).action(check), [['In CI', 'candor driver check drivers/notes']]);

  const rendering = driver
    .command('render')
    .description('Print the manifests that a driver gives. A source needs helm, and no server.')
    .argument('[source]', SOURCE, textArgument)
    .option('--app-version <version>', 'the default is the last that the driver names', textArgument)
    .option('--image <ref>', 'the artifact', textArgument)
    .addOption(new Option('--job <job>', "print only this one of the driver's Jobs").choices(DRIVER_JOBS))
    .addOption(
      new Option('--deployment <id>', 'in place of a source: have the server render a revision again')
        .argParser(textArgument)
        .conflicts(['appVersion', 'image', 'job', 'param', 'params', 'unset', 'ref', 'path']),
    )
    .option(
      '--revision <number>',
      'with --deployment (default: the last that its driver made)',
      integerArgument(1),
    );
  addExamples(withServerOptions(withParameterOptions(withSourceOptions(rendering))).action(render), [
    ['While you write one', 'candor driver render drivers/notes --app-version 2 --param title=Hello'],
    ['What a revision was made of', 'candor driver render --deployment prod/shop/notes --revision 3'],
  ]);

  const adding = driver
    .command('add')
    .description('Check a version of a driver and store it for good. It needs an admin token with no scopes.')
    .argument('<source>', SOURCE, textArgument);
  addExamples(withServerOptions(withSourceOptions(adding)).action(add), [
    ['From git', 'candor driver add https://git.example.com/platform/drivers --ref v1.2.0 --path notes'],
  ]);
  withServerOptions(
    driver.command('list').description('List the stored versions.').argument('[name]', 'only this driver'),
  ).action(list);
}

async function check(source: string, options: DriverSource & { json?: boolean }): Promise<void> {
  const { driver } = await readDriver(source, options);
  const { name, version, digest, appVersions } = driver;
  const jobs = await checkDriver(driver);
  if (options.json) return printJson({ name, version, digest, appVersions, jobs });
  print(`${name}@${version} renders for the app versions ${appVersions.join(', ')}.`);
  print(`Jobs: ${jobs.join(', ') || 'none'}\nDigest: ${digest}`);
}

async function render(source: string | undefined, options: RenderOptions): Promise<void> {
  const { deployment: deploymentId, revision } = options;
  if ((source === undefined) === (deploymentId === undefined))
    throw usageError('give a source, or else --deployment');
  if (revision !== undefined && source !== undefined) throw usageError('--revision needs --deployment');
  const manifests =
    deploymentId === undefined
      ? await renderSource(source ?? '', options)
      : (await connect(options).request(RenderRevisionDocument, { deploymentId, revision })).renderRevision;
  if (options.json) printJson({ manifests });
  else await printPaced(printable(manifests));
}

async function renderSource(source: string, options: RenderOptions): Promise<string> {
  const { driver } = await readDriver(source, options);
  const sample = sampleInput(driver, checkParameters(await readParameters(options)));
  const rendered = await renderDriver(driver, {
    ...sample,
    appVersion: options.appVersion ?? sample.appVersion,
    artifact: options.image ?? null,
  });
  const job = DRIVER_JOBS.find((each) => each === options.job);
  return job ? requireJob(driver, rendered, job) : manifestsOf(rendered, ['setup']);
}

async function add(source: string, options: DriverSource & ServerOptions): Promise<void> {
  const client = connect(options);
  const { driver, origin } = await readDriver(source, options);
  const files = Object.entries(driver.files).map(([path, base64]) => ({ path, base64 }));
  const { addDriver: added } = await client.request(AddDriverDocument, { input: { files, origin } });
  if (options.json) printJson(added);
  else print(oneLine(`Stored ${added.name}@${added.version} (${added.digest}).`));
}

async function list(name: string | undefined, options: ServerOptions): Promise<void> {
  const { drivers } = await connect(options).request(DriverListDocument, { name });
  if (options.json) return printJson(drivers);
  if (drivers.length === 0)
    return note('No such driver is stored. An admin adds one with "candor driver add".');
  printTable(
    ['DRIVER', 'VERSION', 'APP VERSIONS', 'JOBS', 'ADDED', 'ORIGIN'],
    drivers.map((each) => [
      each.name,
      each.version,
      each.appVersions.join(','),
      each.jobs.join(','),
      formatTime(each.addedAt),
      each.origin,
    ]),
  );
}
