import type { Revision } from '#domain/deployment/revision';
import { type DeploymentState, restoreDeployment, type SavedDeployment } from '#domain/deployment/state';
import type { Position } from '#domain/events/envelope';
import { RULES_VERSION } from '#domain/status/rules-version';
import type { TrackedPod } from '#domain/runtime/tracked-pod';
import type { Status } from '#domain/status/status';
import type { Sql } from '../database.js';
import { Parameters, underPrefix } from '../parameters.js';
import { readCheckpoint } from './checkpoint.js';
import { LIVE_SCHEMA } from './rows.js';

/** What `deployment_states.state` holds. */
export interface StateDocument {
  /** Null once an event could not be folded. */
  saved: SavedDeployment | null;
  /** Ids of the events so far of a decision that a batch cut in two. */
  openDecision: string[];
  workSlots: number;
  /** What it adds to its cluster's checksum. */
  checksum: number;
}

export interface ProjectedDeployment extends Omit<StateDocument, 'saved'> {
  state: DeploymentState | null;
  status: Status | null;
}

interface StateRow {
  id: string;
  state: string;
  status: string | null;
  pods: string | null;
  revisions: string | null;
}

/** One statement, so that the parts of a state are of one moment. States saved under other rules are left out. */
export async function loadProjected(
  sql: Sql,
  ids: string[],
  schema = LIVE_SCHEMA,
): Promise<Map<string, ProjectedDeployment>> {
  const rows = await sql.query<StateRow>(
    `SELECT s.id, s.state,
       (SELECT status FROM ${schema}.deployments WHERE id = s.id),
       (SELECT string_agg(tracked, ',') FROM ${schema}.pods WHERE deployment_id = s.id) AS pods,
       (SELECT string_agg(revision, ',' ORDER BY number) FROM ${schema}.revisions WHERE deployment_id = s.id) AS revisions
     FROM ${schema}.deployment_states s
     WHERE s.id = ANY($1::text[]) AND (SELECT rules_version FROM ${schema}.checkpoint) = $2`,
    [ids, RULES_VERSION],
  );
  return new Map(rows.map((row) => [row.id, parseState(row)]));
}

function parseState(row: StateRow): ProjectedDeployment {
  const { saved, ...document } = JSON.parse(row.state) as StateDocument;
  const status = JSON.parse(row.status ?? 'null') as Status | null;
  const pods = JSON.parse(`[${row.pods ?? ''}]`) as TrackedPod[];
  const revisions = JSON.parse(`[${row.revisions ?? ''}]`) as Revision[];
  return { ...document, status, state: saved && restoreDeployment({ saved, status, pods, revisions }) };
}

/** A cluster's deployments that the projector could not fold. They read `UNKNOWN`. */
export async function listUnfoldable(sql: Sql, cluster: string): Promise<Set<string>> {
  const rows = await sql.query<{ id: string }>(
    'SELECT id FROM read_models.deployment_states WHERE cluster = $1 AND unfoldable',
    [cluster],
  );
  return new Set(rows.map(({ id }) => id));
}

/** The saved states as commands use them. */
export class ProjectedStates {
  constructor(private readonly sql: Sql) {}

  async load(ids: string[]): Promise<Map<string, DeploymentState>> {
    const projected = await loadProjected(this.sql, ids);
    return new Map([...projected].flatMap(([id, { state }]) => (state ? [[id, state] as const] : [])));
  }

  async listed(cluster: string): Promise<{ ids: string[]; position: Position | null }> {
    const { position } = await readCheckpoint(this.sql);
    const parameters = new Parameters();
    const rows = await this.sql.query<{ id: string }>(
      `SELECT id FROM read_models.deployments WHERE NOT removed AND ${underPrefix('id', cluster, parameters)}`,
      parameters.values,
    );
    return { ids: rows.map(({ id }) => id), position };
  }
}
