import type { Deadlines } from '../../catalogue/deadlines.js';
import { CandorError } from '../../errors.js';
import type { Idempotency } from '../../revisions/revision.js';
import type { WorkRef } from '../../work/facts.js';
import { cancelWork, queueWork, type WorkersAlive } from '../../work/queue.js';
import { lastUsedRevision } from '../accounting.js';
import { driverRevision } from '../driver-state.js';
import type { DeploymentFact, IntentRecorded } from '../facts.js';
import type { DeploymentState } from '../state.js';
import { bindKnownWorkloads } from './binding.js';
import {
  conflict,
  requireDeployment,
  requireNoOperation,
  requireRevision,
  requireUnowned,
} from './guards.js';

const MAX_OPEN_TASKS = 20;

export type RevisionContent = Omit<IntentRecorded['data'], 'revision'>;

export interface Intent extends RevisionContent {
  expectedRevision?: number;
}

export interface TaskIntent {
  task: string;
  images: string[];
  retrySafe: boolean;
  deadlines: Deadlines;
  source?: string;
  parameters?: Record<string, unknown>;
  idempotency?: Idempotency;
  expectedRevision?: number;
}

/** `result` is the revision that the receipt names. */
export interface Decided {
  facts: DeploymentFact[];
  result: number;
}

export function decideIntent(state: DeploymentState, intent: Intent, workersAlive: WorkersAlive): Decided {
  const { expectedRevision, ...content } = intent;
  const earlier = findRepeat(state, intent.idempotency);
  if (earlier !== null) return { facts: [], result: earlier };
  requireRevision(state, expectedRevision);
  requireUnowned(state, 'Edit its spec instead');
  // Such an intent would wait for another tool to apply it, and end the repair meanwhile.
  if (driverRevision(state) && intent.manifestsHash === undefined)
    throw conflict(
      'deploymentId',
      `${state.id} is deployed by a driver. Name the driver or an app version, or give manifests to do without it`,
      'HAS_DRIVER',
    );
  return openRevision(state, content, workersAlive);
}

/** The intent, the end of the work that it supersedes, and its own command, as one decision. */
export function openRevision(
  state: DeploymentState,
  content: RevisionContent,
  workersAlive: WorkersAlive,
): Decided {
  requireNoOperation(state);
  // An apply comes after its intent, so a number that is already in the cluster cannot be its own.
  const revision = (content.work.includes('APPLY') ? lastUsedRevision(state) : state.desiredRevision) + 1;
  const superseded = state.work.filter(({ task }) => task === null);
  const facts: DeploymentFact[] = [
    ...cancelWork(superseded, 'SUPERSEDED'),
    { type: 'IntentRecorded', data: { revision, ...content } },
  ];
  const [kind] = content.work;
  if (kind) {
    const step = kind === 'APPLY' ? content.steps?.find(({ when }) => when === 'BEFORE') : undefined;
    const first: WorkRef = { revision, kind, attempt: 1, ...(step && { kind: 'STEP', step: step.name }) };
    return { facts: [...facts, queueWork(first, content, workersAlive)], result: revision };
  }

  const bindings = bindKnownWorkloads(state, {
    number: revision,
    source: content.source ?? null,
    images: content.images,
    work: [],
    unchanged: content.unchanged ?? false,
    manifestsHash: content.manifestsHash ?? null,
    templates: content.rollback?.templates ?? [],
    bindings: [],
    outcome: null,
  });
  return { facts: [...facts, ...bindings], result: revision };
}

export function decideTask(state: DeploymentState, intent: TaskIntent, workersAlive: WorkersAlive): Decided {
  const { expectedRevision, retrySafe, deadlines, ...request } = intent;
  const { task } = request;
  const earlier = findRepeat(state, intent.idempotency);
  if (earlier !== null) return { facts: [], result: earlier };
  requireDeployment(state);
  requireRevision(state, expectedRevision);
  if (state.work.some((work) => work.task === task)) {
    throw conflict('task', `${task} is already queued or running for ${state.id}`);
  }
  if (state.work.filter(({ kind }) => kind === 'TASK').length >= MAX_OPEN_TASKS) {
    const message = `task: a deployment may have ${MAX_OPEN_TASKS} tasks open at once`;
    throw new CandorError('LIMIT_EXCEEDED', message, { field: 'task', reason: 'OPEN_TASKS' });
  }
  const revision = state.desiredRevision;
  const facts: DeploymentFact[] = [
    { type: 'TaskRequested', data: { revision, ...request } },
    queueWork({ revision, kind: 'TASK', task, attempt: 1 }, intent, workersAlive),
  ];
  return { facts, result: revision };
}

/** Of the task that this intent opens, or that it opened before. Null if that one is forgotten. */
export function taskIdOf(
  state: DeploymentState,
  { idempotency }: Pick<TaskIntent, 'idempotency'>,
): number | null {
  if (findRepeat(state, idempotency) === null) return (state.lastTask ?? 0) + 1;
  const tasks = state.revisions.values().flatMap((revision) => revision.tasks);
  return tasks.find((task) => task.idempotency?.key === idempotency?.key)?.id ?? null;
}

/** The revision that this very request got before. */
export function findRepeat(state: DeploymentState, idempotency: Idempotency | undefined): number | null {
  if (!idempotency) return null;
  const used =
    state.revisions
      .values()
      .flatMap(({ number, idempotency: own, tasks }) =>
        [own, ...tasks.map((task) => task.idempotency)].flatMap((each) =>
          each?.key === idempotency.key ? { ...each, revision: number } : [],
        ),
      )
      .next().value ?? state.recalledKey;
  if (!used) return null;
  if (used.fingerprint === idempotency.fingerprint) return used.revision;
  throw conflict(
    'idempotencyKey',
    `was used with other content, at revision ${used.revision}. Use a new key`,
  );
}
