import type { Readiness } from '#domain/evidence/note';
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
const DENYING_WORDS = [...FAILED_PHASES.map((phase) => phase.toLowerCase()), 'unhealthy', 'red'];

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
  const failure = firstOf(FAILURE_CONDITIONS, 'whenTrue') ?? passedDeadline(conditions);
  if (failure) return fromCondition('FAILED', failure);
  if (summary && !isTrue(summary)) return fromCondition('PENDING', summary);
  const busy = conditions.whenTrue('Reconciling') ?? firstOf(SYNC_CONDITIONS, 'whenFalse');
  if (busy) return fromCondition('PENDING', busy);
  const readiness = summary ? READY : readinessOfPhase(status);
  return (readiness === READY && denial(status)) || readiness;
}

/** Kinds that copy a Deployment's conditions stay `Available` through a rollout that has failed. */
function passedDeadline(conditions: Conditions): Fields | undefined {
  const progressing = conditions.whenFalse('Progressing');
  return progressing?.reason === 'ProgressDeadlineExceeded' ? progressing : undefined;
}

/** Another field of the status that contradicts its readiness. */
function denial(status: Fields): Readiness | undefined {
  const field = ['phase', 'state', 'health', 'ready'].find((key) => {
    const value = status[key];
    return value === false || (typeof value === 'string' && DENYING_WORDS.includes(value.toLowerCase()));
  });
  if (field === undefined) return undefined;
  return {
    state: 'UNKNOWN',
    word: 'Contradictory',
    detail: `It reads as ready, but its ${field} is ${text(status, field)}`,
  };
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
