import type { Sql } from '#database/database';
import { Parameters, withinScopes } from '#database/parameters';
import { coversCluster } from '#domain/access/principal';
import type { Status } from '#domain/status/status';
import { readClusters } from '#read-models/statuses/clusters';
import { isErased, type Order, type Reach } from './redact.js';

/** What an erasure would take, as far as the read models have the log. */
export interface Plan extends Reach {
  deployments: string[];
  /** The deployments and clusters that an agent still reports. While there are any, nothing may be erased. */
  observed: string[];
  tokens: Named[];
  webhooks: Named[];
  badges: Named[];
  mutes: Named[];
  environments: Named[];
  workers: Named[];
}

interface Named {
  id: string;
  name: string;
}

const OWNED = {
  tokens: 'SELECT id, name, scopes FROM tokens',
  webhooks: 'SELECT id, name, scopes, stack FROM webhooks',
  badges: 'SELECT id, coalesce(deployment_id, stack) AS name, scopes, stack FROM badges',
  mutes: 'SELECT id, scope AS name, scope FROM mutes',
  environments: 'SELECT id, name, id AS scope FROM environments',
  workers: 'SELECT interest AS id, kind AS name, scopes, within AS scope FROM workers',
};

export async function planErasure(sql: Sql, { scope, within }: Order): Promise<Plan> {
  const parameters = new Parameters();
  const inScope = withinScopes('id', [scope], parameters) ?? 'false';
  const deployments = await sql.query<{ id: string; status: string | null }>(
    `SELECT id, CASE WHEN NOT removed THEN status END AS status
     FROM read_models.deployment_states LEFT JOIN read_models.deployments USING (id)
     WHERE (${inScope}) AND (status IS NOT NULL OR strpos(state, '"erased":true') = 0) ORDER BY id`,
    parameters.values,
  );
  const stacks = await sql.query<{ stack: string }>(
    `SELECT stack FROM read_models.deployments GROUP BY stack HAVING bool_and(${inScope})`,
    parameters.values,
  );
  const clusters = [...(await readClusters(sql)).values()].filter(({ name }) => coversCluster([scope], name));
  const reach = {
    scope,
    within,
    clusters: clusters.map(({ name }) => name).sort(),
    stacks: stacks.map(({ stack }) => stack),
  };
  const owned = async (table: keyof typeof OWNED): Promise<Named[]> =>
    (await sql.query<Named>(`${OWNED[table]} ORDER BY name, id`)).filter((row) => isErased(row, reach));
  return {
    ...reach,
    deployments: deployments.map(({ id }) => id),
    observed: [
      ...clusters.filter(({ agent }) => agent).map(({ name }) => name),
      ...deployments
        .filter(({ status }) => status && (JSON.parse(status) as Status).observed)
        .map(({ id }) => id),
    ],
    tokens: await owned('tokens'),
    webhooks: await owned('webhooks'),
    badges: await owned('badges'),
    mutes: await owned('mutes'),
    environments: await owned('environments'),
    workers: await owned('workers'),
  };
}
