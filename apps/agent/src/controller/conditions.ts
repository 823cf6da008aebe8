import { isProven } from '#domain/catalogue/vocabulary';
import type { ResourceVerdictFragment } from './controller.generated.js';
import type { CandorDeployment, ResourceCondition, ResourceStatus } from './resource.js';

/** What there is to say of a resource's current generation. */
export interface Answer {
  state: 'READY' | 'UNDER_WAY' | 'STALLED' | 'UNKNOWN';
  reason: string;
  message: string;
  phase: string;
  revision?: number;
}

const READY = { READY: 'True', UNDER_WAY: 'False', STALLED: 'False', UNKNOWN: 'Unknown' } as const;

export function answerOf(verdict: ResourceVerdictFragment): Answer {
  const { phase, revision, nextAction } = verdict;
  const reason = (verdict.reason ?? phase)
    .toLowerCase()
    .replace(/(?:^|_)(.)/g, (_, letter: string) => letter.toUpperCase());
  const said = { phase, revision, reason, message: [verdict.message, nextAction].filter(Boolean).join(' ') };
  if (verdict.retired)
    return {
      ...said,
      state: 'STALLED',
      reason: 'Retired',
      message: 'It was retired in Candor. Edit this resource to deploy it again.',
    };
  if (phase === 'UNKNOWN') return { ...said, state: 'UNKNOWN' };
  if (phase === 'FAILED' || phase === 'DEGRADED') return { ...said, state: 'STALLED' };
  if (!isProven(phase)) return { ...said, state: 'UNDER_WAY' };
  if (verdict.runsGeneration) return { ...said, state: 'READY' };
  return {
    ...said,
    state: 'STALLED',
    reason: 'ChangedInCluster',
    message: 'What runs is a change that was made in the cluster, and not this generation.',
  };
}

/** `Reconciling` and `Stalled` are there only while true, as kstatus, and so Flux, expects. */
export function statusOf(
  { metadata: { generation }, status }: CandorDeployment,
  deploymentId: string,
  { state, reason, message, phase, revision }: Answer,
  now: Date,
): ResourceStatus {
  const condition = (
    type: ResourceCondition['type'],
    value: ResourceCondition['status'],
  ): ResourceCondition => ({
    type,
    status: value,
    reason,
    message,
    observedGeneration: generation,
    lastTransitionTime:
      status?.conditions?.find((each) => each.type === type && each.status === value)?.lastTransitionTime ??
      now.toISOString().replace(/\.\d+Z$/, 'Z'),
  });
  const more = state === 'READY' ? [] : [condition(state === 'STALLED' ? 'Stalled' : 'Reconciling', 'True')];
  return {
    observedGeneration: generation,
    deploymentId,
    phase,
    revision,
    conditions: [condition('Ready', READY[state]), ...more],
  };
}
