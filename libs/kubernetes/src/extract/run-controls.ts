import type { JobControl, RunResult, ScheduleControl } from '#domain/evidence/resource';
import { Conditions } from './conditions.js';
import { children, count, defined, flag, instant, note } from './fields.js';
import type { Source } from './source.js';

export function jobControl({ spec, status }: Source): JobControl {
  const conditions = new Conditions(status);
  // `FailureTarget` is final, and comes before the pods have stopped.
  const failed = conditions.whenTrue('FailureTarget') ?? conditions.whenTrue('Failed');
  const ended = failed ?? conditions.whenTrue('Complete');
  const result = ended && {
    ...note(ended, failed ? 'Failed' : 'Complete', 'lastTransitionTime'),
    succeeded: !failed,
  };
  return defined({ type: 'job', suspended: flag(spec.suspend === true), result });
}

export const lacksPods = ({ status }: Source, { result, suspended }: JobControl): boolean =>
  !result && !suspended && (count(status, 'active') ?? 0) === 0;

export function scheduleControl(source: Source): ScheduleControl {
  return defined({
    type: 'schedule',
    suspended: flag(source.spec.suspend === true),
    result: lastRun(source),
  });
}

/** A run that was scheduled after the last success, and is no longer active, has failed, even if its Job is gone. */
function lastRun({ status }: Source): RunResult | undefined {
  const scheduledAt = instant(status, 'lastScheduleTime');
  const succeededAt = instant(status, 'lastSuccessfulTime');
  if (
    scheduledAt !== undefined &&
    scheduledAt > (succeededAt ?? 0) &&
    children(status, 'active').length === 0
  ) {
    return {
      word: 'Failed',
      detail: 'The last scheduled run ended without success',
      at: scheduledAt,
      succeeded: false,
    };
  }
  return succeededAt === undefined ? undefined : { word: 'Complete', at: succeededAt, succeeded: true };
}
