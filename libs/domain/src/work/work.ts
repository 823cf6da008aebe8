import type { Owner, Stage, WorkKind } from '../catalogue/vocabulary.js';
import type { Instant } from '../time.js';
import type { AbandonCause, EvidenceRefused, Outcome, WorkLimits, WorkRef } from './facts.js';

export interface Lease {
  number: number;
  worker: string;
  expiresAt: Instant;
  durationMs: number;
}

/** Work that is queued or leased. Once it ends, only its attempts remain. */
export interface Work {
  revision: number;
  kind: WorkKind;
  task: string | null;
  step?: string;
  attempt: number;
  retrySafe: boolean;
  limits: WorkLimits;
  queuedAt: Instant;
  availableAt: Instant;
  /** The first claim. A later attempt does not move it, because a retry is not progress. */
  startedAt: Instant | null;
  lostLeases: number;
  /** Whether a worker could have taken it at `checkedAt`. Null after a lost lease, until the next check. */
  workersAlive: boolean | null;
  checkedAt: Instant;
  lease: Lease | null;
  /** The last event that moved it on. */
  eventId: string;
}

/** One lease's record. It outlives the lease, so that late evidence can be told from a made-up token. */
export interface Attempt {
  kind: WorkKind;
  step?: string;
  number: number;
  worker: string;
  startedAt: Instant;
  endedAt: Instant | null;
  outcome: Outcome | 'LOST' | 'CANCELLED' | null;
  /** A step's failure that the applier reported without having seen its Job fail. */
  unseen?: true;
  lease: number;
  secretHash: string;
  /** What was already refused under this lease, so that a repeat is stored once. */
  refused: EvidenceRefused['data']['evidence'][];
}

/** Why a revision's work ended without success. */
export interface WorkFailure {
  kind: WorkKind;
  step?: string;
  attempt: number;
  cause: AbandonCause | 'REPORTED';
  retrySafe: boolean;
  owner: Owner | null;
  detail: string | null;
  logUrl: string | null;
  eventId: string;
}

export type TaskState = 'QUEUED' | 'STARTED' | 'SUCCEEDED' | 'FAILED' | 'CANCELLED';

export const stageOfWork = (kind: WorkKind): Stage => (kind === 'BUILD' ? 'BUILD' : 'APPLY');

export function refOf({ revision, kind, task, step, attempt }: Work): WorkRef {
  return { revision, kind, attempt, ...(task !== null && { task }), ...(step !== undefined && { step }) };
}

export function findWork(open: Work[], ref: Pick<WorkRef, 'kind' | 'task'>): Work | undefined {
  return open.find((work) => work.kind === ref.kind && work.task === (ref.task ?? null));
}

export function runDeadline({ startedAt, limits }: Work): Instant | null {
  return startedAt === null || limits.runMs === null ? null : startedAt + limits.runMs;
}

export const queueDeadline = (work: Work): Instant => work.availableAt + work.limits.queuedMs;
export const nextQueueCheck = (work: Work): Instant => work.checkedAt + work.limits.noWorkerMs;

/** When the sweeper must next look at it. */
export function nextWorkDeadline(work: Work): Instant {
  const own = work.lease?.expiresAt ?? Math.min(queueDeadline(work), nextQueueCheck(work));
  return Math.min(own, runDeadline(work) ?? Infinity);
}

/** When it fails, if nothing changes. */
export function workFailsAt(work: Work): Instant | null {
  if (work.lease) return runDeadline(work);
  const unclaimed = work.workersAlive ? Infinity : nextQueueCheck(work);
  return Math.min(unclaimed, queueDeadline(work), runDeadline(work) ?? Infinity);
}
