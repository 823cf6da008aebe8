import { DEFAULT_DEADLINES } from '../../catalogue/deadlines.js';
import type { Fact, RecordedEvent } from '../../events/envelope.js';
import type { WorkloadObservation } from '../../evidence/resource.js';
import {
  endRevision,
  latestTask,
  newRevision,
  reopenRevision,
  type Revision,
} from '../../revisions/revision.js';
import {
  APPLIER_MANAGER,
  findByName,
  sameTemplate,
  type BindingMethod,
  type BoundWorkload,
} from '../../revisions/workloads.js';
import { POD_REASONS } from '../../runtime/pod-cause.js';
import { beginRevision } from '../../runtime/runtime.js';
import type { Sighting } from '../../runtime/sighting.js';
import type { Effects } from '../effects.js';
import type {
  IntentRecorded,
  ReportStamp,
  RevisionBound,
  RevisionDiscovered,
  RevisionFact,
  TaskRequested,
} from '../facts.js';
import { dropOldRevisions } from '../held-revisions.js';
import { notePodTemplate } from '../pod-templates.js';
import { desiredOf, editRevision, newRollout, workloadsOf, type DeploymentState } from '../state.js';
import { noteDriverCancellation, noteDriverIntent, noteDriverRetirement, noteDriverRetry } from './driver.js';
import { openTask } from './tasks.js';

/** For each revision. An older task's idempotency key and leases are forgotten; its events stay. */
const TASKS_KEPT = 200;

/** A live change counts from when it was recorded: the agent's own time is only a lower bound. */
export function sightingOf(event: RecordedEvent): Sighting {
  return { eventId: event.id, at: event.recordedAt, snapshot: (event.data as ReportStamp).snapshot === true };
}

export function evolveRevisions(
  state: DeploymentState,
  event: RecordedEvent<RevisionFact>,
  effects: Effects,
): void {
  switch (event.type) {
    case 'IntentRecorded':
      return declared(state, event, effects);
    case 'RevisionDiscovered':
      noteAbandoned(state);
      return discovered(state, event, effects);
    case 'RevisionBound':
      return bound(state, event, effects);
    case 'TaskRequested':
      return taskRequested(state, event, effects);
    case 'UnaccountedChangeSeen': {
      noteAbandoned(state);
      const { images, fields, manager = null } = event.data;
      state.unaccountedChange = { at: event.recordedAt, images, fields, manager };
      return;
    }
    case 'RevisionRetried':
      delete state.abandoned;
      noteDriverRetry(state);
      reopenRevision(editRevision(state, event.data.revision, effects));
      state.rollout = newRollout([...state.rollout.evidence.slice(0, 1), event.id]);
      if (desiredOf(state)?.bound) beginRevision(state.runtime, sightingOf(event));
      return;
    case 'RevisionCancelled':
      state.rollout.evidence.push(event.id);
      noteDriverCancellation(state);
      return endRevision(editRevision(state, event.data.revision, effects), 'CANCELLED', event.recordedAt);
    case 'RetirementRequested':
      state.retired = true;
      noteDriverRetirement(state);
      if (state.applyStarted !== null) state.applyStarted = lastUsedApply(state, state.applyStarted);
      state.rollout.evidence.push(event.id);
      return endIfUnderWay(state, 'CANCELLED', event, effects);
    case 'DeploymentRemoved':
      state.removed = true;
      if (event.data.cause === 'IGNORED') state.ignored = true;
      delete state.configEdit;
      state.accounted = [];
      state.rollout.evidence = [...state.rollout.evidence.slice(0, 1), event.id];
      if (!state.retired) state.applied = null;
      return endIfUnderWay(state, 'CANCELLED', event, effects);
    case 'RepairSuspensionChanged':
      state.repairSuspended = event.data.suspended;
      if (!event.data.suspended) delete state.abandoned;
      return;
    case 'EvidenceOverdue':
      state.rollout.overdue = true;
      return;
    default:
      throw new Error(`A deployment has no event of type ${(event satisfies never as Fact).type}`);
  }
}

function noteAbandoned(state: DeploymentState): void {
  const { status, applied } = state;
  const failing = status?.reason && (status.reason in POD_REASONS || status.reason === 'READINESS_FAILED');
  if (failing && status.desiredRevision === applied) state.abandoned = applied;
}

/** A retirement also covers what the applier made for revisions that the log has lost. */
function lastUsedApply(state: DeploymentState, applyStarted: number): number {
  return Math.max(applyStarted, ...workloadsOf(state).map(({ declaredRevision = 0 }) => declaredRevision));
}

function endIfUnderWay(
  state: DeploymentState,
  outcome: 'CANCELLED' | 'SUPERSEDED',
  event: RecordedEvent,
  effects: Effects,
): void {
  if (desiredOf(state)?.outcome !== null) return;
  endRevision(editRevision(state, state.desiredRevision, effects), outcome, event.recordedAt);
}

function open(
  state: DeploymentState,
  event: RecordedEvent<IntentRecorded | RevisionDiscovered>,
  effects: Effects,
): Revision {
  const { revision: number, deadlines, images, source = null } = event.data;
  endIfUnderWay(state, 'SUPERSEDED', event, effects);
  const origin = event.type === 'IntentRecorded' ? 'DECLARED' : 'DISCOVERED';
  dropOldRevisions(state);
  state.revisions.set(number, newRevision(state.id, number, origin, event));
  if (state.retired) state.applied = state.applyStarted = null;
  const workloads = workloadsOf(state);
  state.accounted = state.accounted.filter((accounted) => findByName(workloads, accounted));
  state.desiredRevision = number;
  // A deadline that was added after the event was written takes its default.
  state.deadlines = { ...DEFAULT_DEADLINES, ...deadlines };
  state.rollout = newRollout([event.id]);
  state.retired = state.removed = false;
  delete state.ignored;
  return Object.assign(editRevision(state, number, effects), { images, source });
}

function declared(state: DeploymentState, event: RecordedEvent<IntentRecorded>, effects: Effects): void {
  const { data } = event;
  const revision = open(state, event, effects);
  revision.work = data.work;
  if (data.why !== undefined) revision.why = data.why;
  if (data.steps) revision.steps = data.steps;
  revision.retrySafe = data.retrySafe;
  revision.deadlines = state.deadlines;
  revision.unchanged = data.unchanged ?? false;
  revision.manifestsHash = data.manifestsHash ?? null;
  revision.idempotency = data.idempotency ?? null;
  revision.rollbackOf = data.rollback?.of ?? null;
  revision.artifact = data.rollback?.artifact ?? null;
  revision.templates = data.rollback?.templates ?? [];
  noteDriverIntent(state, revision, event);
  state.declaredStack = data.stack ?? state.declaredStack;
  // Someone else applies this revision, and drift repair would undo what they do.
  if (data.manifestsHash === undefined || !data.work.includes('APPLY'))
    state.applied = state.applyStarted = null;
}

function discovered(
  state: DeploymentState,
  event: RecordedEvent<RevisionDiscovered>,
  effects: Effects,
): void {
  const revision = open(state, event, effects);
  revision.changedFields = event.data.fields;
  revision.manager = event.data.manager ?? null;
  revision.rollbackOf = event.data.rollbackOf ?? null;
  const repaired =
    revision.manager === APPLIER_MANAGER ? event.data.workloads[0]?.declaredRevision : undefined;
  if (repaired !== undefined && repaired === state.applied) revision.repairOf = repaired;
  for (const workload of event.data.workloads) bind(state, revision, workload, 'DISCOVERY');
  beginRevision(state.runtime, sightingOf(event));
}

function bound(state: DeploymentState, event: RecordedEvent<RevisionBound>, effects: Effects): void {
  const { workload, by, change } = event.data;
  const revision = editRevision(state, event.data.revision, effects);
  const first = !revision.bound;
  bind(state, revision, workload, by);
  const observed = findByName(workloadsOf(state), workload);
  if (observed) noteImages(state, observed, effects);
  if (change) {
    revision.images = [...new Set([...revision.images, ...change.images])];
    revision.changedFields = [...new Set([...revision.changedFields, ...change.fields])].sort();
  }
  if (revision.number !== state.desiredRevision || revision.outcome === 'SUCCEEDED') return;
  if (first) state.rollout.evidence.push(event.id);
  if (revision.outcome === 'FAILED' && first && !state.rollout.failure) reopenRevision(revision);
  beginRevision(state.runtime, sightingOf(event));
}

function bind(state: DeploymentState, revision: Revision, workload: BoundWorkload, by: BindingMethod): void {
  const earlier = findByName(revision.bindings, workload);
  revision.bound = true;
  revision.bindings = [
    ...revision.bindings.filter((binding) => binding !== earlier),
    { ...workload, by: earlier?.by ?? by },
  ];
  const replaced = findByName(state.accounted, workload);
  state.accounted = [
    ...state.accounted.filter((accounted) => accounted !== replaced),
    { ...workload, revision: revision.number },
  ];
  const observed = findByName(workloadsOf(state), workload);
  if (observed) notePodTemplate(state, observed);
}

/** An intent with only manifests or a source names no images, yet a gate may wait for one of them. */
export function noteImages(state: DeploymentState, workload: WorkloadObservation, effects: Effects): void {
  const desired = desiredOf(state);
  if (desired?.origin !== 'DECLARED' || !sameTemplate(findByName(desired.bindings, workload), workload))
    return;
  const { number, images, otherImages = [] } = desired;
  const unlisted = workload.images.filter((image) => !images.includes(image) && !otherImages.includes(image));
  if (unlisted.length === 0) return;
  editRevision(state, number, effects).otherImages = [...new Set([...otherImages, ...unlisted])];
}

function taskRequested(state: DeploymentState, event: RecordedEvent<TaskRequested>, effects: Effects): void {
  const { task: name, images, source = null, idempotency = null } = event.data;
  const revision = editRevision(state, event.data.revision, effects);
  const { tasks } = revision;
  if (tasks.length >= TASKS_KEPT) {
    const open = state.work.map((work) => latestTask(revision, work.task));
    tasks.splice(
      tasks.findIndex((task) => !open.includes(task)),
      1,
    );
  }
  tasks.push({
    id: openTask(state, event, effects),
    name,
    source,
    images,
    idempotency,
    correlationId: event.correlationId,
    attempts: [],
  });
}
