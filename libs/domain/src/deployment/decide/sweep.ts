import { nextAttempt } from '../../revisions/next-work.js';
import { SECOND_MS, type Instant } from '../../time.js';
import type { AbandonCause, WorkFact } from '../../work/facts.js';
import { queueWork, type WorkersAlive } from '../../work/queue.js';
import { nextQueueCheck, queueDeadline, refOf, runDeadline, type Work } from '../../work/work.js';
import { automaticRollbackTarget } from '../driver-state.js';
import type { DeploymentFact } from '../facts.js';
import { overdueAt } from '../queries.js';
import { desiredOf, type DeploymentState } from '../state.js';
import { decideRollback } from './actions.js';

const FIRST_BACKOFF_MS = SECOND_MS;
const MAX_BACKOFF_MS = 60 * SECOND_MS;

export interface SweepContext {
  now: Instant;
  /** The instant through which the cluster's view is confirmed. */
  confirmedAt: Instant | null;
  workersAlive: WorkersAlive;
}

/** Records the deadlines that have passed. It never passes one of the runtime's that the agent has not covered. */
export function decideSweep(state: DeploymentState, context: SweepContext): DeploymentFact[] {
  const target = automaticRollbackTarget(state);
  if (target) {
    const why = `Revision ${state.desiredRevision} failed (${state.status?.reason}), and its environment rolls back on failure`;
    const rollback = { toRevision: target.number, deadlines: state.deadlines, why, automatic: true } as const;
    return decideRollback(state, rollback, context.workersAlive).facts;
  }
  const facts: DeploymentFact[] = state.work.flatMap((work) => sweepWork(work, context));
  const revision = state.desiredRevision;
  const through = Math.min(context.now, context.confirmedAt ?? -Infinity);
  // Any fact would have half of a report judged.
  if (state.decisionOpen && facts.length === 0) return [];
  const desired = desiredOf(state);
  if (desired && state.rollout.dueStep !== undefined && !state.decisionOpen) {
    const terms = { retrySafe: desired.retrySafe, deadlines: state.deadlines };
    facts.push(queueWork(nextAttempt(desired, 'STEP', state.rollout.dueStep), terms, context.workersAlive));
  }
  if (isDue(state.runtimeDeadline, through))
    facts.push({ type: 'DeadlineReached', data: { revision, through } });
  else if (isDue(overdueAt(state), context.now)) facts.push({ type: 'EvidenceOverdue', data: { revision } });
  return facts;
}

const isDue = (deadline: Instant | null, now: Instant): boolean => deadline !== null && deadline <= now;

function sweepWork(work: Work, { now, workersAlive }: SweepContext): WorkFact[] {
  const ref = refOf(work);
  const abandon = (cause: AbandonCause): WorkFact => ({ type: 'WorkAbandoned', data: { ...ref, cause } });
  const ranOut = isDue(runDeadline(work), now);

  if (work.lease && isDue(work.lease.expiresAt, now)) {
    const lost: WorkFact = {
      type: 'LeaseLost',
      data: { ...ref, lease: work.lease.number, worker: work.lease.worker },
    };
    if (ranOut || !work.retrySafe || work.lostLeases + 1 >= work.limits.lostLeases) {
      return [lost, abandon('WORKER_LOST')];
    }
    const availableAt = now + Math.min(MAX_BACKOFF_MS, FIRST_BACKOFF_MS * 2 ** work.lostLeases);
    return [lost, { type: 'WorkRequeued', data: { ...ref, attempt: work.attempt + 1, availableAt } }];
  }
  if (ranOut) return [abandon(work.lease ? 'TIMED_OUT' : 'WORKER_LOST')];
  if (work.lease) return [];

  const alive = workersAlive(work.kind, work.task);
  if (isDue(queueDeadline(work), now)) return [abandon(alive ? 'QUEUED' : 'NO_WORKER')];
  if (!isDue(nextQueueCheck(work), now)) return [];
  // Workers that were there at the last check may have left only just now, so they get one more period.
  if (!alive && !work.workersAlive) return [abandon('NO_WORKER')];
  return [{ type: 'QueueChecked', data: { ...ref, workersAlive: alive } }];
}
