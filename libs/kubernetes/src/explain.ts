import { deploymentId } from '#domain/identifiers';
import { advise } from '#domain/messages/advise';
import type { DeploymentReport } from '#domain/observations/report';
import type { SupportObservation, WorkloadObservation } from '#domain/observations/resource';
import { DEFAULT_DEADLINES } from '#domain/runtime/deadlines';
import { judgeRuntime } from '#domain/runtime/judge';
import { emptyRuntime, observePod, observeResource, setBlindSpots } from '#domain/runtime/runtime';
import type { Status } from '#domain/status/status';
import type { Instant } from '#domain/time';
import type { ClusterView } from './cluster-view.js';
import { viewOfDump } from './dump.js';
import { ONLY_TEMPLATE, scoped } from './projection/entries.js';
import { usableName, withKindSuffix } from './view/naming.js';

/** Judges saved objects as the server would judge a first snapshot of them, taken at `at`. */
export function explainObjects(objects: readonly object[], at: Instant, cluster = 'local'): Status[] {
  const view = viewOfDump(objects);
  const reports = [...view.snapshot(at)];
  const statuses = [...reports, ...standingAlone(view, reports)].map((report) =>
    judgeReport(report, at, cluster),
  );
  return statuses.sort((a, b) => (a.id < b.id ? -1 : 1));
}

/** A route or claim that belongs to no workload in the input gets a row of its own. */
function standingAlone(view: ClusterView, reports: DeploymentReport[]): DeploymentReport[] {
  const attributed = new Set(reports.flatMap(({ resources }) => resources.map(({ uid }) => uid)));
  const taken = new Set(reports.map(({ namespace, name }) => scoped(namespace, name)));
  const alone = [...view.supports()].filter(({ support }) => !attributed.has(support.uid));
  return alone.map(({ namespace, support, unreadable }) => {
    const plain = usableName(support.name);
    const name = taken.has(scoped(namespace, plain)) ? withKindSuffix(plain, support.kind) : plain;
    taken.add(scoped(namespace, name));
    const blindSpots = unreadable
      ? [{ kind: support.kind, cause: 'UNREADABLE' as const, detail: unreadable }]
      : [];
    return { namespace, name, resources: [asWorkload(support)], blindSpots };
  });
}

function asWorkload({ role, readiness, ...identity }: SupportObservation): WorkloadObservation {
  const control = { type: 'reported', route: role === 'route', readiness } as const;
  const template = { templateHash: '', fieldHashes: {}, templateKey: ONLY_TEMPLATE, images: [] };
  return { ...identity, role: 'workload', generation: 0, ...template, control };
}

function judgeReport(report: DeploymentReport, at: Instant, cluster: string): Status {
  const { namespace, name, resources, pods = [], blindSpots = [] } = report;
  const runtime = emptyRuntime();
  const sighting = { eventId: '', at, snapshot: true };
  for (const resource of resources) observeResource(runtime, resource, sighting);
  for (const pod of pods) observePod(runtime, pod, sighting);
  setBlindSpots(runtime, blindSpots, sighting);

  const {
    serving,
    failsAt,
    rawText,
    timedOut,
    nextDeadline: _next,
    provenance: _events,
    ...verdict
  } = judgeRuntime(runtime, {
    now: at,
    deadlines: DEFAULT_DEADLINES,
  });
  const { expectedEvidence, ...advice } = advise({ ...verdict, timedOut, blindSpots });
  const workloads = resources.filter((resource) => resource.role === 'workload');
  const [first] = workloads;
  // A dump has no history, so it numbers only the template that is wanted, and one before it that still serves.
  const servesOld = workloads.some(
    ({ uid, templateKey }) => uid === serving?.workloadUid && templateKey !== serving.templateKey,
  );
  return {
    id: deploymentId({ cluster, namespace, name }),
    stack: first?.stack ?? [cluster, namespace, first?.release].filter(Boolean).join('/'),
    kind: first?.kind ?? null,
    ...verdict,
    ...advice,
    since: at,
    lastKnownPhase: null,
    desiredRevision: servesOld ? 2 : 1,
    servingRevision: serving ? 1 : null,
    unaccountedChange: null,
    logUrl: null,
    repairSuspended: false,
    removed: false,
    observed: true,
    needsCluster: true,
    validUntil: null,
    operator: { ...NO_WORK, expectedEvidence, deadline: failsAt, rawText, provenance: [] },
  };
}

const NO_WORK = { attempt: null, leaseHolder: null, leaseExpiresAt: null, correlationId: null };
