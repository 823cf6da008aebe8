import type { RecordedEvent } from '../../events/envelope.js';
import type { WorkFact, WorkReport } from '../../work/facts.js';
import type { Task } from '../../work/task.js';
import type { TaskState } from '../../work/work.js';
import type { Effects } from '../effects.js';
import type { TaskRequested } from '../facts.js';
import type { DeploymentState } from '../state.js';

/** Gives its id. */
export function openTask(
  state: DeploymentState,
  { data, actor, recordedAt }: RecordedEvent<TaskRequested>,
  effects: Effects,
): number {
  const task: Task = {
    id: (state.lastTask = (state.lastTask ?? 0) + 1),
    name: data.task,
    state: 'QUEUED',
    revision: data.revision,
    actor,
    parameters: data.parameters ?? null,
    requestedAt: recordedAt,
    endedAt: null,
    result: null,
    detail: null,
    ...(data.backup && { backup: { ...data.backup } }),
  };
  state.tasks = [...(state.tasks ?? []), task];
  effects.changedTask = task;
  return task.id;
}

export function moveTask(
  state: DeploymentState,
  { data, recordedAt }: RecordedEvent<WorkFact>,
  to: TaskState,
  effects: Effects,
): void {
  const task = state.tasks?.find(({ name }) => name === data.task);
  if (!task) return;
  effects.changedTask = task;
  task.state = to;
  if (to === 'QUEUED' || to === 'STARTED') return;
  const { result = null, artifact, detail, cause = null } = data as WorkReport & { cause?: string };
  Object.assign(task, { endedAt: recordedAt, result, detail: detail ?? cause });
  if (task.backup && to === 'SUCCEEDED') task.backup.location = artifact;
  state.tasks = state.tasks?.filter((other) => other !== task);
}
