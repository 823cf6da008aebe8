import { DAY_MS, type Instant } from '../time.js';
import type { Version } from './driver-content.js';
import type { Values } from './values.js';

/** A backup is a task of this name, which the applier runs as it does a step. */
export const BACKUP_TASK = 'candor/backup';

/** What a backup's task holds beyond other tasks. */
export interface BackupContent extends Version {
  /** The one that was applied. */
  revision: number;
  parameters: Values;
  expiresAt: Instant;
  /** Where its Job says that the data is. */
  location?: string;
}

export const MAX_BACKUP_AGE_MS = 3650 * DAY_MS;
