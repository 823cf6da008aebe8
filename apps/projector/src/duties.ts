import type { Host } from '#host/host';
import type { Duty } from './duty.js';
import { projectionDuty } from './projection/project.js';
import { sweep } from './sweeper/sweep.js';

/** Built once for a process, so that a bad setting stops it at start. */
export function dutiesOf(host: Host): Duty[] {
  return [projectionDuty(host), sweep];
}
