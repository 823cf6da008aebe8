import type { Sql } from '#database/database';
import { allOf, Parameters, withinScopes } from '#database/parameters';
import type { Scopes } from '#domain/access/principal';
import type { DriverState } from '#domain/deployment/state';
import type { Revision } from '#domain/revisions/revision';
import type { Status } from '#domain/status/status';

export interface DriverDeployment {
  status: Status;
  /** The last of its driver. */
  revision: Revision;
  /** Whether the status speaks of that revision. */
  runsRevision: boolean;
  serving: Revision | null;
  owned: boolean;
}

const LISTED = `FROM read_models.driver_deployments r JOIN read_models.deployments d ON d.id = r.deployment_id
  WHERE r.revision IS NOT NULL AND NOT d.removed`;
const APP = `split_part(id, '/', 3)`;

function within(scopeLists: Scopes[], parameters: Parameters): string {
  return allOf(scopeLists.map((scopes) => withinScopes('id', scopes, parameters)));
}

/** Those in all of the lists of scopes, by name and then by id, so that an app's environments are together. */
export async function pageDriverDeployments(
  sql: Sql,
  scopeLists: Scopes[],
  after: string,
  limit: number | null,
): Promise<DriverDeployment[]> {
  const parameters = new Parameters();
  const revision = (number: string): string =>
    `(SELECT revision::json FROM read_models.revisions WHERE deployment_id = d.id AND number = ${number})`;
  const last = parameters.add(after, 'text');
  return sql.query<DriverDeployment>(
    `SELECT status::json, ${revision('r.revision')} AS revision, runs_revision AS "runsRevision",
       ${revision(`(d.status::json->>'servingRevision')::integer`)} AS serving, resource IS NOT NULL AS owned
     ${LISTED} AND ${within(scopeLists, parameters)} AND (${APP}, id) > (split_part(${last}, '/', 3), ${last})
     ORDER BY ${APP}, id LIMIT ${parameters.add(limit, 'integer')}`,
    parameters.values,
  );
}

export async function countDriverDeployments(sql: Sql, scopeLists: Scopes[]): Promise<number> {
  const parameters = new Parameters();
  const [row] = await sql.query<{ count: number }>(
    `SELECT count(*) ${LISTED} AND ${within(scopeLists, parameters)}`,
    parameters.values,
  );
  return row?.count ?? 0;
}

export interface OwnedDeployment {
  status: Status;
  resource: NonNullable<DriverState['resource']>;
  runsRevision: boolean;
}

export function findOwnedDeployments(sql: Sql, ids: string[]): Promise<OwnedDeployment[]> {
  return sql.query<OwnedDeployment>(
    `SELECT status::json, resource, runs_revision AS "runsRevision"
     FROM read_models.driver_deployments JOIN read_models.deployments ON id = deployment_id
     WHERE id = ANY($1::text[]) AND resource IS NOT NULL ORDER BY id`,
    [ids],
  );
}
