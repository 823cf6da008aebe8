import type { BackupContent } from '../drivers/backup.js';
import type { Actor } from '../events/envelope.js';
import type { Instant } from '../time.js';
import type { TaskState } from './work.js';

export interface Task {
  /** Counts from 1 within its deployment. */
  id: number;
  name: string;
  state: TaskState;
  revision: number;
  actor: Actor;
  parameters: Record<string, unknown> | null;
  requestedAt: Instant;
  endedAt: Instant | null;
  /** What its worker reported, for anyone who may see the deployment. */
  result: string | null;
  /** For operators. */
  detail: string | null;
  backup?: BackupContent;
}
