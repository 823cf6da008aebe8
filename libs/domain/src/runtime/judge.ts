import type { SupportObservation } from '../observations/resource.js';
import { STAGES } from '../status/vocabulary.js';
import type { Instant } from '../time.js';
import { findBlindness } from './blind-spots.js';
import { Clock, type Context } from './context.js';
import type { Deadlines } from './deadlines.js';
import { type Finding, finding, isProven, worstFinding } from './finding.js';
import { judgeReadiness } from './resource-rules.js';
import type { RevisionMemory, Runtime } from './runtime.js';
import { summarize, type SupportVerdict } from './summary.js';
import { isWorkload, type TrackedResource, type TrackedWorkload } from './tracked-resource.js';
import type { RuntimeVerdict } from './verdict.js';
import { judgeWorkload, seemsToHaveRun } from './workload-rules.js';

export type { RuntimeVerdict };

const NO_WORKLOAD = finding('APPLYING_RUNTIME_STATE', { stage: 'APPLY', reason: 'WORKLOAD_MISSING' });

/**
 * Judges the workloads' current templates, and updates what `runtime` remembers. In order of precedence:
 *
 * 1. A workload or its pods cannot be seen.
 * 2. The worst of the workloads, each by the rules of its kind.
 * 3. While the workloads only wait, a resource that has failed.
 * 4. Once they are proven, routes that cannot be seen, and then the worst of the routes and other resources.
 */
export function judgeRuntime(
  runtime: Runtime,
  options: { now: Instant; deadlines: Deadlines },
): RuntimeVerdict {
  const { revision } = runtime;
  const clock = new Clock(options.now);
  const tracked = runtime.resources.filter(isWorkload).sort(oldestFirst);
  const contextFor = (workloads: TrackedWorkload[]): Context => ({
    runtime,
    clock,
    wasRunning: revision.wasRunning,
    deadlines: workloads.reduceRight(withOverrides, options.deadlines),
  });
  if (revision.unwatchedPast && !revision.wasRunning && tracked.length > 0) {
    revision.wasRunning = tracked.every((workload) => seemsToHaveRun(workload, contextFor([workload])));
  }

  revision.unwatchedPast = false;

  const workloads = tracked.map((workload) => judgeWorkload(workload, contextFor([workload])));
  const [first = NO_WORKLOAD, ...others] = workloads.map((verdict) => verdict.finding);
  const ofWorkloads = withSteadyStage(worstFinding(first, others), revision);
  const shared = contextFor(tracked);
  const supports = runtime.resources.filter(isSupport).map((each) => judgeSupport(each, ofWorkloads, shared));
  const blind = findBlindness(runtime);
  const decisive = blind.workloads ?? withSupports(ofWorkloads, supports, blind.routes);

  if (decisive.phase === 'STOPPED') revision.wasRunning = false;
  if (decisive.phase === 'RUNNING') revision.wasRunning = true;
  return summarize({ runtime, decisive, workloads, supports, blind, nextDeadline: clock.next });
}

/** Each pod of a rollout passes through every stage. The revision passes through them once. */
function withSteadyStage(result: Finding, revision: RevisionMemory): Finding {
  const { phase, stage, reason } = result;
  if (phase !== 'STARTING' || reason !== null || stage === null || stage === 'ROUTE' || revision.wasRunning)
    return result;
  if (STAGES.indexOf(stage) > STAGES.indexOf(revision.reached)) revision.reached = stage;
  return { ...result, stage: revision.reached };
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
  const { role, kind, readiness } = tracked.resource;
  // A claim that is not yet bound holds up its pod, whose own rules then speak.
  const leftToPods = kind === 'PersistentVolumeClaim' && readiness.state === 'PENDING';
  const underWay = ofWorkloads.phase === 'STARTING' && role === 'support' && readiness.state === 'FAILED';
  const counts = (isProven(ofWorkloads) && !leftToPods) || underWay;
  return {
    tracked,
    finding: counts ? judgeReadiness(tracked, readiness, role === 'route', context) : undefined,
  };
}

function withSupports(
  ofWorkloads: Finding,
  supports: SupportVerdict[],
  blindRoutes: Finding | undefined,
): Finding {
  if (blindRoutes && ofWorkloads.phase === 'RUNNING') return blindRoutes;
  const unproven = supports.flatMap((support) =>
    support.finding && !isProven(support.finding) ? [support.finding] : [],
  );
  return worstFinding(ofWorkloads, unproven);
}
