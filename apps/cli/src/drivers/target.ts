import type { Command } from 'commander';
import { usageError } from '#domain/errors';
import type { CandorClient } from '#sdk/client';
import { textArgument } from '../shell/arguments.js';
import { checkId } from '../status/near-matches.js';
import { EnvironmentListDocument } from './drivers.generated.js';

export interface EnvOption {
  env?: string;
}

export const withTarget = (command: Command): Command =>
  command
    .argument('<id>', 'cluster/namespace/name, or with --env the name alone')
    .option('--env <name>', 'the environment that gives the cluster and the namespace', textArgument);

/** The id of the deployment that a command names. */
export async function targetOf(
  client: CandorClient,
  given: string,
  environment: string | undefined,
): Promise<string> {
  if (environment === undefined) return checkId(client, given).then(() => given);
  if (given.includes('/')) throw usageError(`with an environment, give the name alone, and not ${given}`);
  const { environments } = await client.request(EnvironmentListDocument, {});
  const [found, ...others] = environments.filter(
    ({ id, name }) => name === environment || id === environment,
  );
  if (!found) throw usageError(`there is no environment ${environment}. See "candor env list"`);
  if (others.length > 0)
    throw usageError(
      `several environments are named ${environment}. Give one of ${[found, ...others].map(({ id }) => id).join(', ')}`,
    );
  return `${found.id}/${given}`;
}
