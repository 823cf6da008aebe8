import type { Sql } from '#database/database';
import { Parameters } from '#database/parameters';
import { holdsAny, subjectsAs } from '#events/packs/packed-table';

/** The index is slow with many keys. But then many packs match, and a page is soon full. */
const MAX_KEYS = 200;

/** A `FROM` item with each `deployment_id` of a pack, and its `cluster`. */
export const DEPLOYMENTS_OF_PACK = `(SELECT deployment_id, split_part(deployment_id, '/', 1) AS cluster FROM ${subjectsAs('deployment_id')}) subject`;

/** As a condition on a pack: whether it holds a deployment that meets `isWanted`, which is on those two columns. */
export async function holdsDeployment(
  sql: Sql,
  isWanted: (parameters: Parameters) => string,
  parameters: Parameters,
): Promise<string> {
  const own = new Parameters();
  const wanted = await sql.query<{ deployment_id: string }>(
    `SELECT deployment_id FROM (SELECT id AS deployment_id, cluster FROM read_models.deployment_states) known
     WHERE ${isWanted(own)} LIMIT ${MAX_KEYS + 1}`,
    own.values,
  );
  if (wanted.length > MAX_KEYS)
    return `EXISTS (SELECT FROM ${DEPLOYMENTS_OF_PACK} WHERE ${isWanted(parameters)})`;
  return holdsAny(
    parameters.add(
      wanted.map((row) => row.deployment_id),
      'text[]',
    ),
  );
}
