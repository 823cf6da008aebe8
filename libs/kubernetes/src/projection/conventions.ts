import type { Readiness } from '#domain/observations/note';
import { Conditions, isBehind, isTrue } from './conditions.js';
import { type Fields, isEmpty, note, text } from './fields.js';
import type { Source } from './source.js';

export const READY: Readiness = { state: 'READY' };
export const NO_STATUS: Readiness = {
  state: 'PENDING',
  word: 'NoStatus',
  detail: 'No controller has written its status',
};
export const NOT_OBSERVED: Readiness = {
  state: 'PENDING',
  word: 'NotObserved',
  detail: 'Its status is of an earlier generation',
};

/** The first of these that an object has speaks for it. */
const SUMMARY_CONDITIONS = ['Ready', 'Available', 'Established', 'Healthy', 'Succeeded'];
const FAILURE_CONDITIONS = ['Stalled', 'Failed', 'Degraded'];
/** While one of these is false, a true `Ready` speaks of an earlier spec. */
const SYNC_CONDITIONS = ['Synced', 'Reconciled'];
const READY_PHASES = ['Ready', 'Running', 'Healthy', 'Available', 'Active', 'Bound', 'Succeeded'];
const FAILED_PHASES = ['Failed', 'Error', 'Degraded', 'Lost'];

export const fromCondition = (state: Readiness['state'], condition: Fields): Readiness => ({
  state,
  ...note(condition, 'NotReady', 'lastTransitionTime'),
});

/** Judges any kind by the conventions that controllers share. */
export function conventionalReadiness({ spec, status, generation }: Source): Readiness {
  const conditions = new Conditions(status);
  const firstOf = (types: string[], find: 'get' | 'whenTrue' | 'whenFalse'): Fields | undefined =>
    types.map((type) => conditions[find](type)).find(Boolean);

  const paused =
    spec.suspend === true || spec.paused === true || firstOf(['Paused', 'Suspended'], 'whenTrue');
  if (paused) return { state: 'PAUSED', word: 'Paused' };
  if (isEmpty(status)) return NO_STATUS;
  const summary = firstOf(SUMMARY_CONDITIONS, 'get');
  if (isBehind(status, generation) || (summary && isBehind(summary, generation))) return NOT_OBSERVED;
  const failure = firstOf(FAILURE_CONDITIONS, 'whenTrue');
  if (failure) return fromCondition('FAILED', failure);
  if (summary && !isTrue(summary)) return fromCondition('PENDING', summary);
  const busy = conditions.whenTrue('Reconciling') ?? firstOf(SYNC_CONDITIONS, 'whenFalse');
  if (busy) return fromCondition('PENDING', busy);
  return summary ? READY : readinessOfPhase(status);
}

export function readinessOfPhase(status: Fields): Readiness {
  const phase = typeof status.phase === 'string' ? text(status, 'phase') : undefined;
  if (phase === undefined) return { state: 'UNKNOWN', word: 'NoReadyCondition' };
  if (READY_PHASES.includes(phase)) return READY;
  return {
    state: FAILED_PHASES.includes(phase) ? 'FAILED' : 'PENDING',
    word: 'NotReady',
    detail: `Its phase is ${phase}`,
  };
}
