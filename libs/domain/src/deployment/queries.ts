import type { WorkKind } from '../catalogue/vocabulary.js';
import { comparablePart, deploymentChecksum } from '../evidence/checksum.js';
import { splitDeploymentId } from '../identifiers.js';
import { blindSpotsOf, resourcesOf } from '../runtime/runtime.js';
import type { Instant } from '../time.js';
import { nextWorkDeadline } from '../work/work.js';
import { automaticRollbackTarget } from './driver-state.js';
import type { DeploymentState } from './state.js';

export interface OpenWork {
  deploymentId: string;
  revision: number;
  kind: WorkKind;
  task: string | null;
  attempt: number;
  queuedAt: Instant;
  availableAt: Instant;
  leaseHolder: string | null;
  leaseExpiresAt: Instant | null;
}

export interface ApplyTarget {
  revision: number;
  repairSuspended: boolean;
  retired: boolean;
}

/** `work` is due by the server's clock; `runtime` only once the cluster's confirmed view has reached it. */
export function nextDeadlines(state: DeploymentState): { work: Instant | null; runtime: Instant | null } {
  const stepIsDue = state.rollout.dueStep !== undefined && !state.decisionOpen;
  const atOnce = stepIsDue || automaticRollbackTarget(state) ? state.lastRecordedAt : Infinity;
  const work = Math.min(atOnce, overdueAt(state) ?? Infinity, ...state.work.map(nextWorkDeadline));
  return { work: work === Infinity ? null : work, runtime: state.runtimeDeadline };
}

/** When the desired revision's workloads must have shown in the cluster. Null unless they are awaited. */
export function arrivalDeadline({ rollout, deadlines }: DeploymentState): Instant | null {
  return rollout.awaitedSince === null ? null : rollout.awaitedSince + deadlines.apply;
}

/** When a wait for workloads begins to need the agent's evidence. */
export function overdueAt(state: DeploymentState): Instant | null {
  return state.status?.needsCluster ? null : arrivalDeadline(state);
}

export function openWork(state: DeploymentState): OpenWork[] {
  return state.work.map(({ revision, kind, task, attempt, queuedAt, availableAt, lease }) => ({
    deploymentId: state.id,
    revision,
    kind,
    task,
    attempt,
    queuedAt,
    availableAt,
    leaseHolder: lease?.worker ?? null,
    leaseExpiresAt: lease?.expiresAt ?? null,
  }));
}

/** The revision of the pods of each `workloadUid/templateKey`. */
export function templateRevisions(state: DeploymentState): Record<string, number> {
  // With no prototype it is a plain hash table. V8 would otherwise make a class for each new key.
  const revisions = Object.create(null) as Record<string, number>;
  for (const { workloadUid, templateKey, revision } of state.podTemplates)
    revisions[`${workloadUid}/${templateKey}`] = revision;
  return revisions;
}

export function applyTarget(state: DeploymentState): ApplyTarget | null {
  // An apply that failed halfway has still made objects, which a retirement must delete.
  const revision = state.retired ? state.applyStarted : state.applied;
  if (revision === null) return null;
  // Repair toward a revision that failed would undo whatever someone has done to get the app back.
  const outcome = state.revisions.get(revision)?.outcome;
  const repairSuspended =
    state.repairSuspended || outcome === 'FAILED' || outcome === 'CANCELLED' || state.abandoned === revision;
  return { revision, repairSuspended, retired: state.retired };
}

/** What the deployment adds to its cluster's checksum. */
export function stateChecksum({ id, runtime, observed, decisionOpen }: DeploymentState): number {
  // No agent may confirm evidence that has not been judged, so this matches none.
  if (observed && decisionOpen) return 1;
  const part = comparablePart(splitDeploymentId(id), resourcesOf(runtime), blindSpotsOf(runtime));
  return deploymentChecksum(part, runtime.pods.checksum);
}

export function manifestsInUse({ applied, desiredRevision, revisions }: DeploymentState): string[] {
  return [applied ?? 0, desiredRevision].flatMap((number) => revisions.get(number)?.manifestsHash ?? []);
}
