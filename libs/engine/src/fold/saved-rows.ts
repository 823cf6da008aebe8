import { emptyProjectedCluster, type ProjectedCluster } from '#domain/cluster/projected-cluster';
import { runsDriverRevision } from '#domain/deployment/driver-state';
import {
  restoreDeployment,
  type DeploymentState,
  type DriverState,
  type SavedDeployment,
} from '#domain/deployment/state';
import { splitDeploymentId } from '#domain/identifiers';
import type { Member } from '#domain/incidents/member';
import { releaseFactsOf } from '#domain/revisions/release';
import type { Revision } from '#domain/revisions/revision';
import type { TrackedPod } from '#domain/runtime/tracked-pod';
import type { Status } from '#domain/status/status';
import type { Task } from '#domain/work/task';
import type { Baseline } from '../baselines/baseline.js';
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

export function memberRow(member: Member): Row<'incident_members'> {
  const { incidentId, deploymentId, position, stack, team, startedAt, endedAt, outcome } = member;
  return {
    incident_id: incidentId,
    deployment_id: deploymentId,
    position,
    stack,
    team,
    started_at: startedAt,
    ended_at: endedAt,
    outcome,
    member: JSON.stringify(member),
  };
}

export const parseMember = ({ member }: { member: string }): Member => JSON.parse(member) as Member;

/** What `revisions.release` holds. It is null for a revision that was nobody's release, or one from before Candor. */
export type ReleaseState = 'OPEN' | 'PROVEN' | 'FAILED';

export function revisionRow(revision: Revision): Row<'revisions'> {
  const { deploymentId, number, endedAt, outcome, failedAt, changedAt, repairOf } = revision;
  const { at, marks } = releaseFactsOf(revision);
  const state =
    outcome === 'FAILED' || failedAt !== undefined ? 'FAILED' : outcome === 'SUCCEEDED' ? 'PROVEN' : 'OPEN';
  const released = repairOf === undefined && (number > 1 || changedAt === undefined);
  return {
    deployment_id: deploymentId,
    number,
    changed_at: at,
    ended_at: endedAt,
    release: released ? (state satisfies ReleaseState) : null,
    rollback: revision.rollbackOf !== null,
    marks: marks.join('\n'),
    revision: JSON.stringify(revision),
  };
}

/** None for a stream that leaves nothing in the read models. */
export function baselineRows(
  stream: string,
  { number, version, before, deployment, gaps }: Baseline,
): Row<'baselines'>[] {
  if (!deployment && !gaps) return [];
  const figures = deployment ? JSON.stringify(deployment.figures) : null;
  return [{ stream, deployment_id: deployment?.saved.id ?? null, trim: number, version, before, figures }];
}

/** `version` is that of its last event. */
export function taskRow(deploymentId: string, task: Task, version: number): Row<'tasks'> {
  const { id, endedAt, backup } = task;
  return {
    deployment_id: deploymentId,
    id,
    ended_version: endedAt === null ? null : version,
    backup: backup !== undefined,
    kept_until: backup?.location === undefined ? null : backup.expiresAt,
    task: JSON.stringify(task),
  };
}

export function driverRow(
  state: DeploymentState,
  { revision, resource }: DriverState,
): Row<'driver_deployments'> {
  return {
    deployment_id: state.id,
    revision,
    runs_revision: runsDriverRevision(state),
    resource: resource ? JSON.stringify(resource) : null,
  };
}

export function nameRow({ id, stack, removed }: Status): Row<'names'> {
  const { cluster, namespace } = splitDeploymentId(id);
  return { deployment_id: id, cluster, namespace, stack, removed, searched: `${id} ${stack}`.toLowerCase() };
}
