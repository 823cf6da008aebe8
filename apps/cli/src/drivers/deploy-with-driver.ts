import type { Command } from 'commander';
import { usageError } from '#domain/errors';
import type { CandorClient } from '#sdk/client';
import type { DeployInput, IntentReceipt } from '#sdk/types';
import { textArgument } from '../shell/arguments.js';
import { readParameters, withParameterOptions, type ParameterOptions } from './parameter-options.js';
import type { EnvOption } from './target.js';

export interface DriverOptions extends ParameterOptions, EnvOption {
  driver?: string;
  appVersion?: string;
  resetParams?: boolean;
  why?: string;
  image?: string[];
  build?: boolean;
}

type Shared = Pick<
  DeployInput,
  'source' | 'stack' | 'idempotencyKey' | 'correlationId' | 'expectedRevision' | 'onBehalfOf'
>;

/** Options that only an intent with no driver has. */
const WITHOUT_DRIVER = ['file', 'work', 'task', 'retrySafe', 'unchanged', 'deadline'];

export function withDriverOptions(command: Command): Command {
  return withParameterOptions(
    command
      .option(
        '--driver <name[@version]>',
        'render the manifests with this driver (default: the one that it has)',
        textArgument,
      )
      .option(
        '--app-version <version>',
        'for the driver: the version of the app (default: the one that it has)',
        textArgument,
      ),
    "a parameter for the driver, or for a task's worker; may be repeated",
  )
    .option('--reset-params', 'for the driver: start from no parameters, and not from those that it has')
    .option('--why <text>', 'for the driver: the reason, for the audit trail', textArgument);
}

export function usesDriver(options: DriverOptions): boolean {
  const given = (names: string[]): string[] => names.filter((name) => Object.hasOwn(options, name));
  const [plain] = given(WITHOUT_DRIVER);
  const [driven] = given(['driver', 'appVersion', 'params', 'unset', 'resetParams', 'why']);
  const flag = (name: string): string =>
    `--${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
  if (plain && driven) throw usageError(`${flag(driven)} is for a driver, and ${flag(plain)} is not`);
  return !plain && given(['env', 'param']).length + Number(driven !== undefined) > 0;
}

export async function deployWithDriver(
  client: CandorClient,
  deploymentId: string,
  options: DriverOptions & Shared,
): Promise<IntentReceipt> {
  const {
    appVersion,
    build,
    source,
    stack,
    why,
    idempotencyKey,
    correlationId,
    expectedRevision,
    onBehalfOf,
  } = options;
  const [artifact, ...more] = options.image ?? [];
  if (more.length > 0) throw usageError('a driver takes one --image. Give any others as parameters');
  const [, driver, driverVersion] = /^([^@]*)(?:@(.*))?$/s.exec(options.driver ?? '') ?? [];
  return client.deployWithDriver({
    deploymentId,
    ...(options.driver !== undefined && { driver, driverVersion }),
    parameters: await readParameters(options),
    resetParameters: options.resetParams,
    appVersion,
    artifact,
    build,
    source,
    stack,
    why,
    idempotencyKey,
    correlationId,
    expectedRevision,
    onBehalfOf,
  });
}
