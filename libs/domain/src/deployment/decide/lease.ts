import type { WorkKind } from '../../catalogue/vocabulary.js';
import { BACKUP_TASK } from '../../drivers/backup.js';
import { badInput, CandorError } from '../../errors.js';
import { withArtifact } from '../../revisions/images.js';
import { towardApply } from '../../revisions/next-work.js';
import { findLease, latestTask, type Revision } from '../../revisions/revision.js';
import type { Instant } from '../../time.js';
import type { EvidenceRefused, LeaseRef, Outcome, Rejection, WorkReport } from '../../work/facts.js';
import { queueWork, type WorkersAlive } from '../../work/queue.js';
import { refOf, type Attempt, type Work } from '../../work/work.js';
import type { DeploymentFact } from '../facts.js';
import type { DeploymentState } from '../state.js';
import { problemWithLocation } from './backup.js';
import { bindKnownWorkloads } from './binding.js';

export interface Claim {
  kind: WorkKind;
  worker: string;
  leaseMs: number;
  secretHash: string;
  revision?: number;
  task?: string;
}

/** All that a worker is told of its work. */
export interface Grant extends LeaseRef {
  expiresAt: Instant;
  source: string | null;
  artifact: string | null;
  images: string[];
  correlationId: string;
  /** How often this step has failed or been given up. After a lost lease it is the same, so the run that had begun goes on. */
  stepFailures?: number;
  taskId?: number;
  parameters?: Record<string, unknown> | null;
}

/** What a worker shows to speak under a lease. */
export interface LeaseProof {
  revision: number;
  lease: number;
  secretHash: string;
}

export interface EvidenceReceipt {
  accepted: boolean;
  rejection: Rejection | null;
  expiresAt: Instant | null;
}

interface Decided<Result> {
  facts: DeploymentFact[];
  result: Result;
}

interface KnownLease {
  revision: Revision;
  attempt: Attempt;
  ref: LeaseRef;
}

const ACCEPTED: EvidenceReceipt = { accepted: true, rejection: null, expiresAt: null };

export function claimable(state: DeploymentState, claim: Claim, now: Instant): Work | undefined {
  return state.work.find(
    (work) =>
      work.kind === claim.kind &&
      work.revision === (claim.revision ?? work.revision) &&
      work.task === (claim.task ?? work.task) &&
      work.lease === null &&
      work.availableAt <= now,
  );
}

export function decideClaim(state: DeploymentState, claim: Claim, now: Instant): Decided<Grant | null> {
  const work = claimable(state, claim, now);
  const revision = work && state.revisions.get(work.revision);
  if (!work || !revision) return { facts: [], result: null };

  const { worker, leaseMs, secretHash } = claim;
  const held = { ...refOf(work), lease: state.lastLease + 1, expiresAt: now + leaseMs };
  const task = latestTask(revision, work.task);
  return {
    facts: [{ type: 'WorkClaimed', data: { ...held, worker, leaseMs, secretHash } }],
    result: {
      ...held,
      source: task?.source ?? revision.source,
      artifact: revision.artifact,
      images: task?.images.length ? task.images : revision.images,
      correlationId: (task ?? revision).correlationId,
      ...(work.step !== undefined && {
        stepFailures: revision.attempts.filter(
          ({ step, outcome }) => step === work.step && outcome !== 'LOST',
        ).length,
      }),
      ...(task && { taskId: task.id, parameters: state.tasks?.find(({ id }) => id === task.id)?.parameters }),
    },
  };
}

export function decideRenewal(
  state: DeploymentState,
  proof: LeaseProof,
  now: Instant,
): Decided<EvidenceReceipt> {
  const known = requireLease(state, proof);
  const lease = heldWork(state, known, now)?.lease;
  if (!lease) return refuse(state, known, 'RENEWAL', {});
  const expiresAt = now + lease.durationMs;
  return {
    facts: [{ type: 'LeaseRenewed', data: { ...known.ref, expiresAt } }],
    result: { ...ACCEPTED, expiresAt },
  };
}

export function decideProgress(
  state: DeploymentState,
  proof: LeaseProof,
  { outcome, ...report }: WorkReport & { outcome: Outcome },
  context: { now: Instant; workersAlive: WorkersAlive },
): Decided<EvidenceReceipt> {
  const known = requireLease(state, proof);
  const { revision, ref } = known;
  if (report.artifact !== undefined && ref.task === undefined) checkArtifact(ref.kind, report.artifact);
  if (report.result !== undefined && ref.task === undefined) throw badInput('result', 'only a task has one');
  if (isRepeat(known, outcome, report)) return { facts: [], result: ACCEPTED };
  if (!heldWork(state, known, context.now)) return refuse(state, known, outcome, report);

  const data = { ...ref, ...report };
  if (outcome === 'FAILED') return { facts: [{ type: 'WorkFailed', data }], result: ACCEPTED };
  const detail =
    ref.kind === 'STEP' && ref.task === BACKUP_TASK ? problemWithLocation(report.artifact) : null;
  if (detail) return { facts: [{ type: 'WorkFailed', data: { ...ref, detail } }], result: ACCEPTED };
  const next = ref.task !== undefined ? [] : afterSuccess(state, revision, data, context.workersAlive);
  return { facts: [{ type: 'WorkSucceeded', data }, ...next], result: ACCEPTED };
}

export function unknownLease(field: string): CandorError {
  return new CandorError('NOT_FOUND', `${field}: is not a lease that claimWork gave`, { field });
}

/** Null unless this deployment gave that lease, live or not, with that secret. */
export function findProvenLease(state: DeploymentState, proof: LeaseProof): KnownLease | null {
  const revision = state.revisions.get(proof.revision);
  const found = revision && findLease(revision, proof.lease);
  if (!revision || found?.attempt.secretHash !== proof.secretHash) return null;
  const { attempt, task } = found;
  const ref = {
    revision: revision.number,
    kind: attempt.kind,
    attempt: attempt.number,
    lease: attempt.lease,
    ...(attempt.step !== undefined && { step: attempt.step }),
  };
  return { revision, attempt, ref: task === null ? ref : { ...ref, task } };
}

function requireLease(state: DeploymentState, proof: LeaseProof): KnownLease {
  const known = findProvenLease(state, proof);
  if (!known) throw unknownLease('leaseToken');
  return known;
}

function checkArtifact(kind: WorkKind, artifact: string): void {
  if (kind === 'APPLY' || kind === 'STEP') {
    throw badInput(
      'artifact',
      `only a build or a task makes one, and this lease is for ${kind === 'STEP' ? 'a step' : 'an apply'}`,
    );
  }
  if (kind === 'BUILD' && /\s/.test(artifact)) {
    throw badInput('artifact', 'must be the image that was built, and this one holds a space');
  }
}

/** The fence: only the current lease speaks for its work, and only until it expires. */
function heldWork(state: DeploymentState, { ref }: KnownLease, now: Instant): Work | undefined {
  return state.work.find(({ lease }) => lease?.number === ref.lease && now < lease.expiresAt);
}

/** The same report again, from a worker that never got its answer. */
function isRepeat({ attempt, revision }: KnownLease, outcome: Outcome, { artifact }: WorkReport): boolean {
  const built = attempt.kind === 'BUILD' && outcome === 'SUCCEEDED';
  return attempt.outcome === outcome && (!built || (artifact ?? null) === revision.artifact);
}

function refuse(
  state: DeploymentState,
  { attempt, ref }: KnownLease,
  evidence: EvidenceRefused['data']['evidence'],
  report: WorkReport,
): Decided<EvidenceReceipt> {
  const superseded = ref.task === undefined && ref.revision !== state.desiredRevision;
  const rejection = superseded ? 'SUPERSEDED_REVISION' : 'STALE_LEASE';
  const data = { ...ref, ...report, worker: attempt.worker, evidence, rejection } as const;
  return {
    // The fold could not note the refusal on a revision that it no longer holds, so each repeat would be stored.
    facts:
      attempt.refused.includes(evidence) || state.recalledRevision === ref.revision
        ? []
        : [{ type: 'EvidenceRefused', data }],
    result: { accepted: false, rejection, expiresAt: null },
  };
}

function afterSuccess(
  state: DeploymentState,
  revision: Revision,
  { kind, artifact, step }: LeaseRef & WorkReport,
  workersAlive: WorkersAlive,
): DeploymentFact[] {
  const images = artifact === undefined ? revision.images : withArtifact(revision.images, artifact);
  if (
    kind === 'BUILD' &&
    images.length === 0 &&
    revision.source === null &&
    revision.manifestsHash === null
  ) {
    throw badInput('artifact', 'is needed, as nothing else says what this revision runs');
  }
  if (revision.steps?.find(({ name }) => name === step)?.when === 'AFTER') return [];
  if (kind === 'APPLY' || !revision.work.includes('APPLY'))
    return bindKnownWorkloads(state, { ...revision, images });
  const ref = towardApply(revision, step);
  return [queueWork(ref, { retrySafe: revision.retrySafe, deadlines: state.deadlines }, workersAlive)];
}
