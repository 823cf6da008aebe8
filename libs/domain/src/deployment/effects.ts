import type { Status } from '../status/status.js';
import type { TaskState } from '../work/work.js';

/** What one event changed, so that the projector writes nothing else. */
export interface Effects {
  /** The UID of a pod that changed or went. */
  pod: string | null;
  revisions: number[];
  /** Each new status, in order. */
  statuses: Status[];
  task: { name: string; state: TaskState } | null;
}
