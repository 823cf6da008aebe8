import type { Database } from '#database/database';
import { coversScopes } from '#domain/access/principal';
import { CandorError } from '#domain/errors';
import { splitDeploymentId } from '#domain/identifiers';
import type { Environment } from '#drivers/environment.entity';
import type { Engine } from '#engine/engine';
import { pageDriverDeployments, type DriverDeployment } from '#read-models/statuses/driver-deployments';
import type { Caller } from '../access/caller.js';
import type * as Schema from '../graphql/schema.generated.js';
import { AgesReader } from '../statuses/ages-reader.js';

export function showEnvironment(environment: Environment): Schema.Environment {
  const { cluster, namespace } = splitDeploymentId(environment.id);
  return { ...environment, cluster, namespace };
}

/** An edit reaches every deployment in it. */
export function requireWholeEnvironment(caller: Caller, id: string): void {
  if (!coversScopes(caller.principal.scopes, [id]))
    throw new CandorError('FORBIDDEN', `This token's scopes do not hold all of ${id}`);
}

/** Every deployment that a driver has in it, as of the head of the log. */
export async function deploymentsIn(
  database: Database,
  engine: Engine,
  id: string,
): Promise<DriverDeployment[]> {
  await new AgesReader(database, engine).read({
    cluster: splitDeploymentId(id).cluster,
    atLeast: await engine.log.head(),
  });
  return pageDriverDeployments(database, [[id]], '', null);
}
