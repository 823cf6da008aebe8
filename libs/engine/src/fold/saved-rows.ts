import { emptyProjectedCluster, type ProjectedCluster } from '#domain/cluster/projected-cluster';
import { type DeploymentState, restoreDeployment, type SavedDeployment } from '#domain/deployment/state';
import type { Revision } from '#domain/revisions/revision';
import type { TrackedPod } from '#domain/runtime/tracked-pod';
import type { Status } from '#domain/status/status';
import type { Row } from './rows.js';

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

/** A deployment's rows, with the JSON of its pods and of its revisions joined by commas. */
export interface StateRow {
  id: string;
  state: string;
  status: string | null;
  pods: string | null;
  revisions: string | null;
}

export function parseState(row: StateRow): ProjectedDeployment {
  const { saved, ...document } = JSON.parse(row.state) as StateDocument;
  const status = JSON.parse(row.status ?? 'null') as Status | null;
  const pods = JSON.parse(`[${row.pods ?? ''}]`) as TrackedPod[];
  const revisions = JSON.parse(`[${row.revisions ?? ''}]`) as Revision[];
  return { ...document, status, state: saved && restoreDeployment({ saved, status, pods, revisions }) };
}

export function clusterRow({ confirmedAt, ...projected }: ProjectedCluster): Row<'clusters'> {
  return { name: projected.name, confirmed_at: confirmedAt, standing: JSON.stringify(projected) };
}

export function parseCluster(row: Row<'clusters'>): [string, ProjectedCluster] {
  // Until they are rebuilt after an upgrade, rows lack the fields that are new.
  const stored = JSON.parse(row.standing) as Partial<ProjectedCluster>;
  return [row.name, { ...emptyProjectedCluster(row.name), ...stored, confirmedAt: row.confirmed_at }];
}
