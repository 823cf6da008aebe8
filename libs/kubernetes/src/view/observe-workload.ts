import type { Note } from '#domain/evidence/note';
import type {
  ReplicasControl,
  RunResult,
  ScheduleControl,
  WorkloadObservation,
} from '#domain/evidence/resource';
import type { PartEntry, WorkloadEntry } from '../extract/entries.js';
import { defined, latest } from '../extract/fields.js';
import { unpackPod } from '../extract/packed-pod.js';
import { keyOfImages } from './bare-replica-set.js';
import type { Indexes } from './indexes.js';
import { byUid } from './multi-map.js';
import { newest } from './observe-pod.js';

/** A workload with what its ReplicaSets, revisions, Jobs and Events add. */
export function observeWorkload(entry: WorkloadEntry, indexes: Indexes): WorkloadObservation {
  const observation = { ...entry.observation };
  const { control } = observation;
  const parts = indexes.owners.partsOf(entry.uid).toSorted(oldestFirst);
  const rejection = entry.short ? rejectionOf(entry.uid, observation.changedAt, indexes) : undefined;
  if (control.type === 'schedule') observation.control = withRuns(control, parts, indexes);
  if (control.type === 'job') observation.control = defined({ ...control, rejection });
  if (entry.kind === 'ReplicaSet') observation.templateKey = keyOfImages(observation.images);
  if (control.type === 'replicas') {
    const current = currentPart(entry, control, parts);
    const fromPods =
      entry.serial === undefined ? undefined : indexes.owners.keyOfSerial(entry.uid, entry.serial);
    observation.templateKey ??= current?.templateKey ?? fromPods;
    observation.changedAt = latest(observation.changedAt, current?.createdAt);
    const leftOver = parts.length > 0 && entry.progressOf !== undefined && entry.progressOf !== current?.name;
    const own = leftOver ? { ...control, completed: false, stalled: undefined } : control;
    observation.control = defined({ ...own, rejection: control.rejection ?? rejection });
  }
  return defined(observation);
}

const oldestFirst = (a: PartEntry, b: PartEntry): number =>
  (a.createdAt ?? 0) - (b.createdAt ?? 0) || byUid(a, b);

/** Found by its template, as the controller finds it. One that a dump only implies has none, and goes by name. */
function currentPart(
  entry: WorkloadEntry,
  control: ReplicasControl,
  parts: PartEntry[],
): PartEntry | undefined {
  const { kind, observation, serial, progressOf } = entry;
  if (kind === 'Rollout') return parts.find(({ templateKey }) => templateKey === observation.templateKey);
  const matching = parts.filter(({ templateHash }) => templateHash === observation.templateHash);
  if (kind !== 'Deployment') return matching.toSorted((a, b) => Number(a.serial) - Number(b.serial)).at(-1);
  const numbered = (part: PartEntry): boolean => serial !== undefined && part.serial === serial;
  if (matching.length > 0) return matching.find(numbered) ?? matching[0];
  return control.unseen || control.hold
    ? undefined
    : parts.find((part) => !part.templateHash && part.name === progressOf);
}

/** These kinds tell of a refused pod only in an Event, which counts until a pod is made or the spec changes. */
function rejectionOf(
  uid: string,
  changedAt: number | undefined,
  { warnings, owners }: Indexes,
): Note | undefined {
  const refusals = warnings.get(uid).filter(({ topic }) => topic === 'creation');
  if (refusals.length === 0) return undefined;
  const lastTry = owners
    .directPodsOf(uid)
    .reduce((at, pod) => Math.max(at, unpackPod(pod).createdAt ?? 0), changedAt ?? 0);
  return newest(refusals.filter(({ lastAt }) => lastAt >= lastTry))?.note;
}

function withRuns(control: ScheduleControl, jobs: PartEntry[], indexes: Indexes): ScheduleControl {
  const results = jobs.flatMap((job) => (job.control?.type === 'job' ? (job.control.result ?? []) : []));
  const later = (a: RunResult | undefined, b: RunResult): RunResult =>
    a && (a.at ?? 0) > (b.at ?? 0) ? a : b;
  const rejection = jobs
    .map((job) => (job.short ? rejectionOf(job.uid, undefined, indexes) : undefined))
    .findLast(Boolean);
  return defined({ ...control, result: results.reduce(later, control.result), rejection });
}
