import type { Deadlines } from '../catalogue/deadlines.js';
import { STAGES, type Stage } from '../catalogue/vocabulary.js';
import type { SupportObservation } from '../evidence/resource.js';
import { withFaults } from '../runtime/memory.js';
import type { Remembered } from '../runtime/runtime.js';
import { isWorkload, type TrackedResource, type TrackedWorkload } from '../runtime/tracked-resource.js';
import type { Instant } from '../time.js';
import { findBlindness } from './blind-spots.js';
import { Clock, type Context, type JudgedRuntime } from './context.js';
import { finding, isReady, worstFinding, type Finding } from './finding.js';
import { inOrderOfPrecedence } from './operator-rules.js';
import { judgeReadiness } from './resource-rules.js';
import { summarize, type SupportVerdict } from './summary.js';
import type { RuntimeVerdict } from './verdict.js';
import { judgeWorkload, seemsToHaveRun } from './workload-rules.js';

const NO_WORKLOAD = finding('APPLYING_RUNTIME_STATE', { stage: 'APPLY', reason: 'WORKLOAD_MISSING' });

/**
 * Judges the workloads' current templates. It changes nothing, and returns what is to be remembered. In order of precedence:
 *
 * 1. A workload or its pods cannot be seen.
 * 2. The worst of the workloads, each by the rules of its kind.
 * 3. While the workloads only wait, a resource that has failed.
 * 4. Once they are proven, routes that cannot be seen, and then the worst of the routes and other resources.
 */
export function judgeRuntime(
  runtime: JudgedRuntime,
  options: { now: Instant; deadlines: Deadlines },
): { verdict: RuntimeVerdict; remembered: Remembered } {
  const { revision } = runtime;
  const clock = new Clock(options.now);
  const tracked = runtime.resources.filter(isWorkload).sort(oldestFirst);
  const contextFor = (workloads: TrackedWorkload[], wasRunning: boolean): Context => ({
    runtime,
    clock,
    wasRunning,
    deadlines: workloads.reduceRight(withOverrides, options.deadlines),
  });
  const wasRunning =
    revision.wasRunning ||
    (revision.unwatchedPast &&
      tracked.length > 0 &&
      tracked.every((workload) => seemsToHaveRun(workload, contextFor([workload], false))));

  const workloads = tracked.map((workload) => judgeWorkload(workload, contextFor([workload], wasRunning)));
  const [first = NO_WORKLOAD, ...others] = inOrderOfPrecedence(workloads);
  const worst = worstFinding(first, others);
  const reached = wasRunning ? null : furthestStage(worst, revision.reached);
  const ofWorkloads = reached ? { ...worst, stage: reached } : worst;
  const shared = contextFor(tracked, wasRunning);
  const supports = runtime.resources.filter(isSupport).map((each) => judgeSupport(each, ofWorkloads, shared));
  const blind = findBlindness(runtime);
  const decisive = blind.workloads ?? withSupports(ofWorkloads, supports, blind.routes);

  const hasRun = revision.hasRun === true || wasRunning || decisive.phase === 'RUNNING';
  const faults = [...workloads, ...supports].flatMap((outcome) => outcome.faults ?? []);
  return {
    verdict: summarize({ runtime, decisive, workloads, supports, blind, hasRun, nextDeadline: clock.next }),
    remembered: {
      revision: {
        ...revision,
        unwatchedPast: false,
        hasRun,
        wasRunning: decisive.phase === 'RUNNING' || (wasRunning && decisive.phase !== 'STOPPED'),
        reached: reached ?? revision.reached,
        faults: withFaults(revision.faults, faults),
      },
      settled: workloads.flatMap(({ census }) => census.newlySettled ?? []),
    },
  };
}

/** Each pod of a rollout passes through every stage, and the revision only once. Null unless it is a plain wait. */
function furthestStage({ phase, stage, reason }: Finding, reached: Stage): Stage | null {
  if (phase !== 'STARTING' || reason !== null || stage === null || stage === 'ROUTE') return null;
  return STAGES.indexOf(stage) > STAGES.indexOf(reached) ? stage : reached;
}

const oldestFirst = (a: TrackedWorkload, b: TrackedWorkload): number =>
  (a.resource.createdAt ?? 0) - (b.resource.createdAt ?? 0);

const withOverrides = (deadlines: Deadlines, { resource }: TrackedWorkload): Deadlines =>
  resource.deadlines ? { ...deadlines, ...resource.deadlines } : deadlines;

const isSupport = (tracked: TrackedResource): tracked is TrackedResource<SupportObservation> =>
  !isWorkload(tracked);

function judgeSupport(
  tracked: TrackedResource<SupportObservation>,
  ofWorkloads: Finding,
  context: Context,
): SupportVerdict {
  const { role, kind, readiness, stray } = tracked.resource;
  if (stray && !stray.exposed && !tracked.justEmptied) return { tracked };
  // A claim that is not yet bound holds up its pod, whose own rules speak unless the claim knows why.
  const unprovisioned = readiness.word === 'ProvisioningFailed';
  const leftToPods = kind === 'PersistentVolumeClaim' && readiness.state === 'PENDING';
  const underWay =
    ofWorkloads.phase === 'STARTING' && role === 'support' && (readiness.state === 'FAILED' || unprovisioned);
  const counts =
    (isReady(ofWorkloads) && !leftToPods && !(stray && ofWorkloads.phase !== 'RUNNING')) || underWay;
  return { tracked, ...(counts && judgeReadiness(tracked, readiness, role === 'route', context)) };
}

function withSupports(
  ofWorkloads: Finding,
  supports: SupportVerdict[],
  blindRoutes: Finding | undefined,
): Finding {
  if (blindRoutes && ofWorkloads.phase === 'RUNNING') return blindRoutes;
  const unproven = supports.flatMap((support) =>
    support.finding && !isReady(support.finding) ? [support.finding] : [],
  );
  return worstFinding(ofWorkloads, unproven);
}
