import type { Doubt } from '../catalogue/doubts.js';
import { HEALTHS, type Health } from '../catalogue/vocabulary.js';
import type { ProbeObservation, SupportObservation } from '../evidence/resource.js';
import type { TrackedResource } from '../runtime/tracked-resource.js';
import { RUN_KINDS } from '../status/runs.js';
import type { Condition, ResourceReadiness } from '../status/status.js';
import type { Instant } from '../time.js';
import type { JudgedRuntime } from './context.js';
import { isReady, type Finding, type Outcome } from './finding.js';
import type { RuntimeVerdict } from './verdict.js';
import type { WorkloadVerdict } from './workload-rules.js';

/** It has no finding while the object has no say. */
export interface SupportVerdict extends Outcome {
  tracked: TrackedResource<SupportObservation>;
}

interface Judged {
  runtime: JudgedRuntime;
  decisive: Finding;
  workloads: WorkloadVerdict[];
  supports: SupportVerdict[];
  blind: { workloads?: Finding; routes?: Finding };
  /** Whether the revision has ever been running. */
  hasRun: boolean;
  nextDeadline: Instant | null;
}

/** A StatefulSet may have thousands of claims. The lists of a status stay short, with what is not ready first. */
const MAX_LISTED_SUPPORTS = 50;

/** Puts the counts, lists and provenance around the finding that decided. */
export function summarize(judged: Judged): RuntimeVerdict {
  const { runtime, decisive, workloads, blind, nextDeadline } = judged;
  const { phase, stage, reason, timedOut, failsAt, rawText, eventId } = decisive;
  const supports = judged.supports.toSorted(unreadyFirst).slice(0, MAX_LISTED_SUPPORTS);
  const counted = blind.workloads ? [] : workloads.filter(({ wanted }) => wanted !== null);
  const sum = (count: (verdict: WorkloadVerdict) => number): number | null =>
    counted.length === 0 ? null : counted.reduce((total, verdict) => total + count(verdict), 0);
  const eventIds = [
    ...workloads.map(({ workload }) => workload.eventId),
    ...supports.map(({ tracked }) => tracked.eventId),
    eventId,
    runtime.lastPodEventId,
  ];
  return {
    phase,
    stage,
    reason,
    timedOut,
    failsAt,
    rawText,
    health: healthOf(judged),
    doubts: blind.workloads ? [] : doubtsOf(judged),
    podsWanted: sum(({ wanted }) => wanted ?? 0),
    podsReady: sum(({ census }) => census.current.ready + census.old.ready),
    podsTotal: sum(({ census }) => census.current.total + census.old.total),
    conditions: conditionsOf(counted),
    resources: [...workloads.map(workloadRow), ...supports.map(supportRow)].map((row) =>
      blind.workloads ? { ...row, ready: null, reason: null } : row,
    ),
    serving: blind.workloads ? null : servingOf(workloads),
    nextDeadline,
    provenance: [...new Set(eventIds.filter((id) => id !== null))],
  };
}

function unreadyFirst(
  { tracked: { resource: a } }: SupportVerdict,
  { tracked: { resource: b } }: SupportVerdict,
): number {
  const readiness = Number(a.readiness.state === 'READY') - Number(b.readiness.state === 'READY');
  return readiness || (`${a.kind}/${a.name}` < `${b.kind}/${b.name}` ? -1 : 1);
}

function healthOf({ workloads, supports, decisive, blind }: Judged): Health {
  if (blind.workloads || workloads.length === 0 || decisive === blind.routes) return 'UNKNOWN';
  // Neither a failed run nor an operator's complaint takes down pods that serve.
  const servesNothing = ({ workload: { resource } }: WorkloadVerdict): boolean =>
    RUN_KINDS.includes(resource.kind) || resource.control.type === 'reported';
  const serves = workloads.some(
    (each) =>
      !RUN_KINDS.includes(each.workload.resource.kind) &&
      each.census.current.serving + each.census.old.serving > 0,
  );
  const healths = workloads.map((each) =>
    serves && servesNothing(each) && each.health === 'FAILING' ? 'DEGRADED' : each.health,
  );
  const broken = supports.filter(
    ({ finding }) =>
      finding?.reason &&
      !['PAUSED', 'UNKNOWN'].includes(finding.phase) &&
      !(finding.reason === 'AUTOSCALER_NOT_READY' && finding.phase === 'STARTING'),
  );
  if (broken.length > 0) healths.push(isCutOff(supports) ? 'FAILING' : 'DEGRADED');
  return HEALTHS.find((health) => healths.includes(health)) ?? 'UNKNOWN';
}

function doubtsOf({ decisive, workloads, supports, hasRun }: Judged): Doubt[] {
  const stopped = decisive.phase === 'STOPPED';
  const isIdle = ({ tracked: { resource }, finding }: SupportVerdict): boolean =>
    resource.stray ? !finding : stopped && resource.readiness.word === 'NoReadyEndpoints';
  const probed = (state: ProbeObservation['state']): boolean =>
    supports.some(({ tracked }) => tracked.probe?.state === state);
  const holds: Record<Doubt, boolean> = {
    NEVER_RAN: stopped && !hasRun && !workloads.some(({ workload }) => workload.lastRun),
    UNDECLARED_PORT:
      !stopped && supports.some(({ tracked }) => tracked.resource.undeclaredPort) && !probed('PASSED'),
    PROBE_NOT_SENT: !stopped && probed('NOT_SENT'),
    IDLE_SERVICE: supports.some(isIdle),
    CLEAN_RESTART: workloads.some(({ census }) => census.restarted),
  };
  return (Object.keys(holds) as Doubt[]).filter((doubt) => holds[doubt]);
}

function isCutOff(supports: SupportVerdict[]): boolean {
  const services = supports.filter(
    ({ tracked: { resource }, finding }) => resource.kind === 'Service' && (!resource.stray || finding),
  );
  if (services.length === 0)
    return supports.some(({ tracked }) => tracked.resource.readiness.word === 'ServiceMissing');
  return services.every(({ finding }) => finding?.stage === 'ROUTE' && finding.reason !== null);
}

function conditionsOf(workloads: WorkloadVerdict[]): Condition[] {
  const counts = new Map<string, number>();
  const add = (word: string, pods: number): void => void counts.set(word, (counts.get(word) ?? 0) + pods);
  for (const { census, workload } of workloads) {
    const { control } = workload.resource;
    for (const [word, pods] of census.words) add(word, pods);
    if ('rejection' in control && control.rejection) add(control.rejection.word, 0);
    if (control.type === 'replicas' && control.stalled) add(control.stalled.word, 0);
    if ('result' in control && control.result?.succeeded === false) add(control.result.word, 0);
  }
  const conditions = [...counts].map(([reason, pods]) => ({ reason, pods }));
  return conditions.sort((a, b) => b.pods - a.pods || (a.reason < b.reason ? -1 : 1));
}

function workloadRow({ workload, finding }: WorkloadVerdict): ResourceReadiness {
  const { kind, name } = workload.resource;
  return {
    kind,
    name,
    ready: finding.phase === 'UNKNOWN' ? null : isReady(finding),
    reason: finding.reason,
  };
}

function supportRow({ tracked, finding }: SupportVerdict): ResourceReadiness {
  const { kind, name, readiness } = tracked.resource;
  const unknown = readiness.state === 'UNKNOWN' || finding?.phase === 'UNKNOWN';
  const ready = unknown ? null : readiness.state === 'READY' && (!finding || isReady(finding));
  return { kind, name, ready, reason: finding?.reason ?? null };
}

function servingOf(workloads: WorkloadVerdict[]): RuntimeVerdict['serving'] {
  const candidates = workloads.flatMap(({ workload, census, finding }) => {
    const { control, uid } = workload.resource;
    const byPods = control.type === 'replicas' || control.type === 'pod';
    const templateKey = byPods
      ? census.servingKey
      : finding.phase === 'RUNNING'
        ? workload.templateKey
        : null;
    return templateKey ? [{ workloadUid: uid, templateKey, old: templateKey !== workload.templateKey }] : [];
  });
  const chosen = candidates.find(({ old }) => old) ?? candidates[0];
  return chosen ? { workloadUid: chosen.workloadUid, templateKey: chosen.templateKey } : null;
}
