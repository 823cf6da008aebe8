import type { Deadlines } from '../../catalogue/deadlines.js';
import { badInput, CandorError } from '../../errors.js';
import { nextAttempt, pendingStep, towardApply } from '../../revisions/next-work.js';
import { hasFinished, type Revision } from '../../revisions/revision.js';
import { blindSpotsOf } from '../../runtime/runtime.js';
import { cancelWork, queueWork, type WorkersAlive } from '../../work/queue.js';
import { deployedBy, driverRevision, isSameSpec } from '../driver-state.js';
import type { DeploymentFact } from '../facts.js';
import { canRollBackTo, rollbackTargets, templatesOf } from '../rollback-targets.js';
import { desiredOf, revisionWork, workloadsOf, type DeploymentState } from '../state.js';
import { bindKnownWorkloads } from './binding.js';
import {
  conflict,
  editOfResource,
  requireDeployment,
  requireNoOperation,
  requireRevision,
  requireUnowned,
} from './guards.js';
import { openRevision, type Decided } from './intent.js';
import { forgetRuntime } from './report.js';

/** What a person does to a deployment, in place of editing its status. The event's actor says who. */
export interface Action {
  why?: string;
  expectedRevision?: number;
}

export function decideRetry(state: DeploymentState, action: Action, workersAlive: WorkersAlive): Decided {
  const { revision, data } = begin(state, action);
  if (state.retired || state.removed) throw refusal(state, 'is retired or removed. Record a new intent');
  if (revision.outcome !== 'FAILED' && revision.outcome !== 'CANCELLED') {
    throw refusal(state, `${describeOutcome(revision)}. Only a failed or cancelled revision can be retried`);
  }
  if (revisionWork(state)) throw refusal(state, 'has recovered, and is running its last steps');
  requireNoOperation(state);
  const facts: DeploymentFact[] = [{ type: 'RevisionRetried', data }];
  // A finished build or step is kept. An apply is always repeated, as the cluster may have moved since.
  const kind = revision.work.find((each) => each === 'APPLY' || !hasFinished(revision, each));
  if (kind) {
    const ref = kind === 'APPLY' ? towardApply(revision) : nextAttempt(revision, kind);
    facts.push(queueWork(ref, { retrySafe: revision.retrySafe, deadlines: state.deadlines }, workersAlive));
  } else if (revision.origin === 'DECLARED') {
    facts.push(...bindKnownWorkloads(state, { ...revision, outcome: null }));
  }
  return { facts, result: revision.number };
}

export function decideCancel(state: DeploymentState, action: Action): Decided {
  const { revision, data } = begin(state, action);
  if (revision.outcome === 'CANCELLED') return { facts: [], result: revision.number };
  if (revision.origin === 'DISCOVERED') {
    throw refusal(
      state,
      `got revision ${revision.number} from a change in the cluster. Undo the change there`,
    );
  }
  if (revision.outcome !== null && !revisionWork(state))
    throw refusal(state, `${describeOutcome(revision)}, so there is nothing to cancel`);
  const work = state.work.filter(({ task }) => task === null);
  return {
    facts: [...cancelWork(work, 'CANCELLED'), { type: 'RevisionCancelled', data }],
    result: revision.number,
  };
}

export function decideTaskCancel(state: DeploymentState, action: Action, task: string): Decided {
  const { revision } = begin(state, action);
  const work = state.work.find((each) => each.task === task);
  if (!work)
    throw new CandorError('NOT_FOUND', `task: ${state.id} has no open task ${task}`, { field: 'task' });
  return { facts: cancelWork([work], 'CANCELLED', action.why), result: revision.number };
}

export interface Rollback extends Action {
  toRevision?: number;
  /** The policy of its environment asks for it. */
  automatic?: true;
  /** The server's, for a target that was discovered. */
  deadlines: Deadlines;
}

export function decideRollback(
  state: DeploymentState,
  rollback: Rollback,
  workersAlive: WorkersAlive,
): Decided {
  begin(state, rollback);
  const target = rollbackTarget(state, rollback.toRevision);
  const { source, manifestsHash, artifact, driver } = target;
  const { automatic } = rollback;
  const earlier = deployedBy(target);
  const current = deployedBy(driverRevision(state));
  // As after a restore that failed: going back then changes nothing that a resource owns.
  if (!earlier || !current || !isSameSpec(earlier, current))
    requireUnowned(state, earlier ? editOfResource(earlier, earlier.parameters) : 'Edit its spec instead');
  const templates = templatesOf(target);
  const content = {
    work: target.work.filter((kind) => kind === 'APPLY' || !hasFinished(target, kind)),
    images: target.images,
    retrySafe: target.retrySafe,
    deadlines: target.deadlines ?? rollback.deadlines,
    rollback: {
      of: target.number,
      templates,
      ...(artifact !== null && { artifact }),
      ...(automatic && { automatic }),
    },
    ...(driver && { driver }),
    ...(source !== null && { source }),
    ...(manifestsHash !== null && { manifestsHash }),
    ...(rollback.why !== undefined && { why: rollback.why }),
  };
  return openRevision(state, content, workersAlive);
}

export function decideRetirement(state: DeploymentState, action: Action): Decided {
  const { revision, data } = begin(state, action);
  const facts: DeploymentFact[] = cancelWork(state.work, 'RETIRED');
  if (!state.retired) facts.push({ type: 'RetirementRequested', data });

  // It leaves the lists when the agent sees its workloads go, or now if the agent will never see that.
  const unwatched = blindSpotsOf(state.runtime).some(({ cause }) => cause === 'NOT_WATCHED');
  const nothingToWaitFor =
    workloadsOf(state).length === 0 || (unwatched && state.status?.health === 'UNKNOWN');
  if (nothingToWaitFor && !state.removed) {
    facts.push(...forgetRuntime(state), { type: 'DeploymentRemoved', data: { ...data, cause: 'RETIRED' } });
  }
  return { facts, result: revision.number };
}

export function decideRepairSuspension(state: DeploymentState, action: Action, suspended: boolean): Decided {
  const { revision, data } = begin(state, action);
  if (state.repairSuspended === suspended) return { facts: [], result: revision.number };
  return {
    facts: [{ type: 'RepairSuspensionChanged', data: { ...data, suspended } }],
    result: revision.number,
  };
}

function begin(
  state: DeploymentState,
  { why, expectedRevision }: Action,
): { revision: Revision; data: { revision: number; why?: string } } {
  requireDeployment(state);
  requireRevision(state, expectedRevision);
  const revision = desiredOf(state);
  if (!revision) throw new Error(`${state.id} lacks its desired revision`);
  return { revision, data: { revision: revision.number, ...(why !== undefined && { why }) } };
}

function rollbackTarget(state: DeploymentState, wanted: number | undefined): Revision {
  if (wanted === undefined) {
    const [latest] = rollbackTargets(state);
    if (latest) return latest;
    throw conflict('toRevision', `no earlier revision of ${state.id} succeeded, so name one`);
  }
  const target = state.revisions.get(wanted);
  if (!target) {
    throw new CandorError(
      'NOT_FOUND',
      `toRevision: ${state.id} has no revision ${wanted}${wanted < state.desiredRevision ? ', or it is past retention' : ''}`,
      {
        field: 'toRevision',
      },
    );
  }
  if (wanted === state.desiredRevision && !state.retired && !state.removed) {
    throw badInput('toRevision', `${wanted} is the desired revision already`);
  }
  if (pendingStep(target, 'BEFORE'))
    throw conflict(
      'toRevision',
      `a step of revision ${wanted} has not succeeded, and a rollback runs none. Deploy it again`,
    );
  if (!canRollBackTo(state, target))
    throw conflict('toRevision', `revision ${wanted} has no manifests for the applier to apply`);
  return target;
}

const refusal = (state: DeploymentState, problem: string): CandorError =>
  conflict('deploymentId', `${state.id} ${problem}`);

function describeOutcome({ number, outcome }: Revision): string {
  return `is at revision ${number}, which ${outcome === null ? 'is under way' : `has ${outcome.toLowerCase()}`}`;
}
