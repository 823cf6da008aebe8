import { advise } from '../../catalogue/advise.js';
import type { Health } from '../../catalogue/vocabulary.js';
import type { WorkloadObservation } from '../../evidence/resource.js';
import { splitDeploymentId } from '../../identifiers.js';
import type { RuntimeVerdict } from '../../rules/verdict.js';
import { blindSpotsOf } from '../../runtime/runtime.js';
import type { Status } from '../../status/status.js';
import { revisionOfTemplate } from '../pod-templates.js';
import { rollbackCommand, rollbackTargets, targetOf } from '../rollback-targets.js';
import type { DeploymentState } from '../state.js';
import type { Evidence } from './locate-proof.js';
import type { Progress } from './progress.js';
import { shouldServe } from './should-serve.js';
import { describeEdit, suspectEdit } from './suspect-edit.js';

/** The phase is the finding's. Health and counts are the runtime's, whichever revision serves. */
export function composeStatus(state: DeploymentState, progress: Progress, evidence: Evidence): Status {
  const { revision, workloads, verdict, now } = evidence;
  const { phase, stage, reason, timedOut, work, failure } = progress;
  const previous = state.status;
  const health = verdict?.health ?? healthWithoutWorkloads(state, progress);
  const blindSpots = blindSpotsOf(state.runtime);
  const { doubts, serving } = verdict ?? {};
  const servesOld = workloads.some(
    ({ uid, templateKey }) => uid === serving?.workloadUid && templateKey !== serving.templateKey,
  );
  const canRollBack = servesOld || !rollbackTargets(state).next().done;
  const { meanwhile } = progress;
  const continues = previous?.phase === phase && previous.desiredRevision === revision.number;
  const since = continues ? Math.min(previous.since, now) : now;
  const edit = suspectEdit(state, progress, revision, since);
  const advice = advise({
    afterConfigEdit: edit !== undefined,
    automaticRollback: revision.automaticRollback && !state.retired,
    phase,
    stage,
    reason,
    timedOut,
    health,
    blindSpots,
    doubts,
    meanwhile,
    canRollBack,
    owner: failure?.owner,
  });
  const target = reason === 'AWAITING_ROLLBACK' ? targetOf(state, revision) : undefined;

  const stepName = progress.dueStep ?? (work ?? failure)?.step;
  const step = revision.steps?.find(({ name }) => name === stepName);
  const ownEvent = (work ?? failure ?? state.rollout.failedRun ?? edit)?.eventId;

  return {
    id: state.id,
    stack: stackOf(state, workloads),
    kind: workloads[0]?.kind ?? previous?.kind ?? null,
    phase,
    stage,
    reason,
    since,
    health,
    lastKnownPhase: phase === 'UNKNOWN' ? lastKnownPhase(previous) : null,
    desiredRevision: revision.number,
    servingRevision: servingRevision(state, progress, verdict),
    podsWanted: verdict ? verdict.podsWanted : null,
    podsReady: verdict ? verdict.podsReady : state.observed ? 0 : null,
    podsTotal: verdict ? verdict.podsTotal : state.observed ? state.runtime.pods.size : null,
    conditions: verdict?.conditions ?? [],
    resources: verdict?.resources ?? [],
    message: advice.message,
    unknowns: advice.unknowns,
    nextAction: advice.nextAction,
    nextActionOwner: advice.nextActionOwner,
    retrySafe: (work ?? failure)?.retrySafe === false && stage !== 'QUEUE' ? false : advice.retrySafe,
    ...(target && { nextCommand: rollbackCommand(state, target) }),
    ...(step && { step }),
    unaccountedChange: state.unaccountedChange,
    logUrl: failure?.logUrl ?? null,
    repairSuspended: state.repairSuspended,
    removed: state.removed,
    observed: state.observed,
    shouldServe: shouldServe(state, progress, evidence),
    needsCluster: progress.needsCluster,
    validUntil: work?.lease?.expiresAt ?? null,
    operator: {
      attempt: (work ?? failure)?.attempt ?? revision.attempts.at(-1)?.number ?? null,
      leaseHolder: work?.lease?.worker ?? null,
      leaseExpiresAt: work?.lease?.expiresAt ?? null,
      correlationId: revision.correlationId,
      expectedEvidence: advice.expectedEvidence,
      deadline: progress.failsAt ?? null,
      rawText: [progress.rawText, edit && describeEdit(edit)].filter(Boolean).join('\n') || null,
      provenance: [
        ...state.rollout.evidence,
        ...(ownEvent === undefined ? [] : [ownEvent]),
        ...(verdict?.provenance.filter((id) => id !== ownEvent && !state.rollout.evidence.includes(id)) ??
          []),
      ],
    },
  };
}

function lastKnownPhase(previous: Status | null): Status['lastKnownPhase'] {
  return previous?.phase === 'UNKNOWN' ? previous.lastKnownPhase : (previous?.phase ?? null);
}

function healthWithoutWorkloads(state: DeploymentState, { phase }: Progress): Health {
  if (phase === 'DELETING' || phase === 'SUCCEEDED') return 'HEALTHY';
  return state.observed && phase !== 'UNKNOWN' ? 'FAILING' : 'UNKNOWN';
}

function servingRevision(
  state: DeploymentState,
  { phase }: Progress,
  verdict: RuntimeVerdict | null,
): number | null {
  if (!verdict?.serving) return null;
  // A workload that the revision left alone still bears an earlier number.
  return phase === 'RUNNING' ? state.desiredRevision : revisionOfTemplate(state, verdict.serving);
}

function stackOf(state: DeploymentState, workloads: WorkloadObservation[]): string {
  const named = state.declaredStack ?? workloads.find(({ stack }) => stack !== undefined)?.stack;
  if (named !== undefined) return named;
  if (workloads.length === 0 && state.status) return state.status.stack;
  const { cluster, namespace } = splitDeploymentId(state.id);
  const release = workloads.find((workload) => workload.release !== undefined)?.release;
  return release === undefined ? `${cluster}/${namespace}` : `${cluster}/${namespace}/${release}`;
}
