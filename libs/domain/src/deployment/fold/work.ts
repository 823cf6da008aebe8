import type { Owner } from '../../catalogue/vocabulary.js';
import type { RecordedEvent } from '../../events/envelope.js';
import { withArtifact } from '../../revisions/images.js';
import { attemptsOf, findLease } from '../../revisions/revision.js';
import type { WorkClaimed, WorkFact, WorkQueued } from '../../work/facts.js';
import { findWork, type Attempt, type TaskState, type Work, type WorkFailure } from '../../work/work.js';
import type { Effects } from '../effects.js';
import { editRevision, type DeploymentState } from '../state.js';
import { noteDriverWork } from './driver.js';
import { moveTask } from './tasks.js';

type WorkEvent = RecordedEvent<WorkFact>;

const TASK_STATES: Partial<Record<WorkFact['type'], TaskState>> = {
  WorkQueued: 'QUEUED',
  WorkRequeued: 'QUEUED',
  WorkClaimed: 'STARTED',
  WorkSucceeded: 'SUCCEEDED',
  WorkFailed: 'FAILED',
  WorkAbandoned: 'FAILED',
  WorkCancelled: 'CANCELLED',
};

export function evolveWork(state: DeploymentState, event: WorkEvent, effects: Effects): void {
  const taskState = TASK_STATES[event.type];
  if (event.data.task !== undefined && taskState) {
    effects.task = { name: event.data.task, state: taskState };
    moveTask(state, event, taskState, effects);
  }

  if (event.type === 'WorkQueued') {
    state.work.push(queued(event));
  } else if (event.type === 'EvidenceRefused') {
    if (!state.revisions.has(event.data.revision)) return;
    const revision = editRevision(state, event.data.revision, effects);
    findLease(revision, event.data.lease)?.attempt.refused.push(event.data.evidence);
  } else {
    const work = findWork(state.work, event.data);
    if (!work) throw new Error(`${event.type} names ${event.data.kind} work that is not open`);
    if (event.type !== 'LeaseRenewed') work.eventId = event.id;
    moveWork(state, work, event, effects);
  }
}

function moveWork(state: DeploymentState, work: Work, event: WorkEvent, effects: Effects): void {
  const endLease = (outcome: Attempt['outcome']): void => {
    const held = work.lease && findLease(editRevision(state, work.revision, effects), work.lease.number);
    if (held) Object.assign(held.attempt, { outcome, endedAt: event.recordedAt });
    work.lease = null;
  };
  const close = (outcome: Attempt['outcome']): void => {
    endLease(outcome);
    state.work = state.work.filter((other) => other !== work);
  };

  switch (event.type) {
    case 'QueueChecked':
      work.workersAlive = event.data.workersAlive;
      work.checkedAt = event.recordedAt;
      return;
    case 'WorkClaimed':
      return claim(state, work, event, effects);
    case 'LeaseRenewed':
      if (work.lease) work.lease.expiresAt = event.data.expiresAt;
      return;
    case 'LeaseLost':
      work.lostLeases += 1;
      return endLease('LOST');
    case 'WorkRequeued':
      work.attempt = event.data.attempt;
      work.availableAt = work.checkedAt = event.data.availableAt;
      work.workersAlive = null;
      return;
    case 'WorkSucceeded':
      close('SUCCEEDED');
      return succeed(state, work, event.data.artifact, effects);
    case 'WorkFailed': {
      const { owner = null, detail = null, logUrl = null } = event.data;
      close('FAILED');
      if (work.step !== undefined) stepFailed(state, work, owner, effects);
      return fail(state, work, { cause: 'REPORTED', owner, detail, logUrl });
    }
    case 'WorkAbandoned': {
      // What a user wrote can keep a build running, but not an apply.
      const owner = work.kind === 'APPLY' ? 'PLATFORM' : null;
      close('CANCELLED');
      return fail(state, work, { cause: event.data.cause, owner, detail: null, logUrl: null });
    }
    case 'WorkCancelled':
      return close('CANCELLED');
    default:
      return;
  }
}

function queued({ data, recordedAt, id }: RecordedEvent<WorkQueued>): Work {
  return {
    revision: data.revision,
    kind: data.kind,
    task: data.task ?? null,
    ...(data.step !== undefined && { step: data.step }),
    attempt: data.attempt,
    retrySafe: data.retrySafe,
    limits: data.limits,
    queuedAt: recordedAt,
    availableAt: recordedAt,
    startedAt: null,
    lostLeases: 0,
    workersAlive: data.workersAlive,
    checkedAt: recordedAt,
    lease: null,
    eventId: id,
  };
}

function claim(
  state: DeploymentState,
  work: Work,
  event: RecordedEvent<WorkClaimed>,
  effects: Effects,
): void {
  const { lease, worker, expiresAt, leaseMs, secretHash } = event.data;
  const revision = editRevision(state, work.revision, effects);
  state.lastLease = lease;
  work.lease = { number: lease, worker, expiresAt, durationMs: leaseMs };
  work.startedAt ??= event.recordedAt;
  attemptsOf(revision, work.task).push({
    kind: work.kind,
    ...(work.step !== undefined && { step: work.step }),
    number: work.attempt,
    worker,
    startedAt: event.recordedAt,
    endedAt: null,
    outcome: null,
    lease,
    secretHash,
    refused: [],
  });
  if (work.step !== undefined) noteDriverWork(state, revision, work, 'CLAIMED');
  // A step too makes objects, which a retirement must delete.
  if (work.kind !== 'BUILD' && work.task === null && revision.manifestsHash !== null)
    state.applyStarted = work.revision;
}

function succeed(state: DeploymentState, work: Work, artifact: string | undefined, effects: Effects): void {
  if (work.task !== null) return;
  const revision = editRevision(state, work.revision, effects);
  state.rollout.evidence.push(work.eventId);
  noteDriverWork(state, revision, work, 'SUCCEEDED');
  if (work.kind === 'BUILD' && artifact !== undefined) {
    revision.artifact = artifact;
    revision.images = withArtifact(revision.images, artifact);
  }
  if (work.kind === 'APPLY' && revision.manifestsHash !== null) state.applied = work.revision;
}

function stepFailed(state: DeploymentState, work: Work, owner: Owner | null, effects: Effects): void {
  const revision = editRevision(state, work.revision, effects);
  const attempt = revision.attempts.at(-1);
  if (owner !== 'PLATFORM') noteDriverWork(state, revision, work, 'FAILED');
  else if (attempt) attempt.unseen = true;
}

function fail(
  state: DeploymentState,
  { kind, task, step, attempt, retrySafe, eventId }: Work,
  why: Pick<WorkFailure, 'cause' | 'owner' | 'detail' | 'logUrl'>,
): void {
  if (task === null)
    state.rollout.failure = {
      kind,
      attempt,
      retrySafe,
      eventId,
      ...why,
      ...(step !== undefined && { step }),
    };
}
