import type { Deadlines } from '../catalogue/deadlines.js';
import type { Phase, Stage, Step, WorkKind } from '../catalogue/vocabulary.js';
import type { DriverContent } from '../drivers/driver-content.js';
import type { Actor, RecordedEvent } from '../events/envelope.js';
import type { Instant } from '../time.js';
import type { Attempt } from '../work/work.js';
import type { BindingMethod, BoundWorkload, WorkloadTemplate } from './workloads.js';

export type RevisionOutcome = 'SUCCEEDED' | 'FAILED' | 'CANCELLED' | 'SUPERSEDED';

/** The fingerprint is a hash of the request, to tell a repeat from another use of the key. */
export interface Idempotency {
  key: string;
  fingerprint: string;
}

export interface UsedKey extends Idempotency {
  revision: number;
}

export interface StageTime {
  phase: Phase;
  stage: Stage | null;
  from: Instant;
  to: Instant | null;
}

export interface Binding extends BoundWorkload {
  by: BindingMethod;
}

export interface TaskRecord {
  id: number;
  name: string;
  source: string | null;
  images: string[];
  correlationId: string;
  idempotency: Idempotency | null;
  attempts: Attempt[];
}

export interface Revision {
  deploymentId: string;
  number: number;
  origin: 'DECLARED' | 'DISCOVERED';
  openedAt: Instant;
  /** For one that a snapshot found: when Kubernetes says that the change was made. */
  changedAt?: Instant;
  actor: Actor;
  correlationId: string;
  source: string | null;
  work: WorkKind[];
  /** In their order. A rollback has none. */
  steps?: Step[];
  driver?: DriverContent;
  /** The policy that its environment had when it opened. */
  rollBackOnFailure?: true;
  /** That policy opened it. */
  automaticRollback?: true;
  bound: boolean;
  rollbackOf: number | null;
  /** Set when the applier's repair of drift made this change: the revision that it put back. */
  repairOf?: number;
  /** Kept through a retry that has no work to do again. */
  failedAt?: Instant;
  outcome: RevisionOutcome | null;
  endedAt: Instant | null;
  stages: StageTime[];
  attempts: Attempt[];
  images: string[];
  /** What its bound workloads run beyond `images`, which stay as declared because the applier puts them in place. */
  otherImages?: string[];
  changedFields: string[];
  manager: string | null;
  /** The annotation `kubernetes.io/change-cause` and the label `helm.sh/chart` of a workload that it bound. */
  changeCause?: string;
  chart?: string;
  /** For one that was declared. */
  why?: string;
  artifact: string | null;
  manifestsHash: string | null;
  retrySafe: boolean;
  /** Those that its intent set or took from the server, for a rollback to use again. */
  deadlines: Deadlines | null;
  unchanged: boolean;
  idempotency: Idempotency | null;
  /** One for each workload that it changed. The others carry over from earlier revisions. */
  bindings: Binding[];
  /** Every workload's template when it succeeded. Until then, for a rollback, those of its target. */
  templates: WorkloadTemplate[];
  /** The latest tasks that were requested while it was desired. */
  tasks: TaskRecord[];
}

export function newRevision(
  deploymentId: string,
  number: number,
  origin: Revision['origin'],
  opening: Pick<RecordedEvent, 'recordedAt' | 'actor' | 'correlationId'>,
): Revision {
  return {
    deploymentId,
    number,
    origin,
    openedAt: opening.recordedAt,
    actor: opening.actor,
    correlationId: opening.correlationId,
    source: null,
    work: [],
    bound: false,
    rollbackOf: null,
    outcome: null,
    endedAt: null,
    stages: [],
    attempts: [],
    images: [],
    changedFields: [],
    manager: null,
    artifact: null,
    manifestsHash: null,
    retrySafe: true,
    deadlines: null,
    unchanged: false,
    idempotency: null,
    bindings: [],
    templates: [],
    tasks: [],
  };
}

/** Oldest first. */
export const byNumber = (revisions: Revision[]): Map<number, Revision> =>
  new Map(revisions.toSorted((a, b) => a.number - b.number).map((revision) => [revision.number, revision]));

export function endRevision(revision: Revision, outcome: RevisionOutcome, at: Instant): void {
  revision.outcome = outcome;
  revision.endedAt = outcome === 'FAILED' && revision.work.length === 0 ? (revision.failedAt ??= at) : at;
  const last = revision.stages.at(-1);
  if (last) last.to ??= at;
}

export function reopenRevision(revision: Revision): void {
  revision.outcome = null;
  revision.endedAt = null;
}

export const isDeclaredAndUnderWay = (revision: Revision | undefined): boolean =>
  revision?.origin === 'DECLARED' && revision.outcome === null;

/** A rollback with no apply waits for the user's own tool. */
export const isManualRollback = ({
  origin,
  rollbackOf,
  work,
}: Pick<Revision, 'origin' | 'rollbackOf' | 'work'>): boolean =>
  origin === 'DECLARED' && rollbackOf !== null && !work.includes('APPLY');

export function latestTask(revision: Revision, name: string | null): TaskRecord | undefined {
  return revision.tasks.findLast((task) => task.name === name);
}

/** The attempts of the latest task of that name; with no name, the revision's own. */
export function attemptsOf(revision: Revision, task: string | null): Attempt[] {
  return latestTask(revision, task)?.attempts ?? revision.attempts;
}

export function findLease(
  revision: Revision,
  lease: number,
): { attempt: Attempt; task: string | null } | null {
  for (const { name, attempts } of [{ name: null, attempts: revision.attempts }, ...revision.tasks]) {
    const attempt = attempts.find((candidate) => candidate.lease === lease);
    if (attempt) return { attempt, task: name };
  }
  return null;
}

export function hasFinished({ attempts }: Revision, kind: WorkKind, step?: string): boolean {
  return attempts.some(
    (attempt) => attempt.kind === kind && attempt.step === step && attempt.outcome === 'SUCCEEDED',
  );
}
