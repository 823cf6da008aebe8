import type { PodObservation } from '../evidence/pod.js';
import type { BlindSpot } from '../evidence/report.js';
import type { ResourceObservation } from '../evidence/resource.js';
import type { Instant } from '../time.js';
import { newMemory, type RevisionMemory } from './memory.js';
import { PodIndex, type SettledPods } from './pod-index.js';
import type { Sighting } from './sighting.js';
import { withThrownOut } from './thrown-out.js';
import { isStranded, type TrackedPod, trackPod } from './tracked-pod.js';
import { type TrackedResource, trackResource } from './tracked-resource.js';

export interface SavedRuntime {
  /** Sorted by UID, so that their order is the same however they were stored. */
  resources: TrackedResource[];
  blindSpots: BlindSpot[];
  blindSpotsEventId: string | null;
  lastPodEventId: string | null;
  /** When a pod last left. A shortage of pods is no older than that. */
  podLostAt: Instant;
  revision: RevisionMemory;
}

/** All that the agent has reported of one deployment. */
export interface Runtime extends SavedRuntime {
  pods: PodIndex;
}

export function emptyRuntime(): Runtime {
  return {
    resources: [],
    blindSpots: [],
    blindSpotsEventId: null,
    lastPodEventId: null,
    podLostAt: 0,
    revision: newMemory(0, false),
    pods: new PodIndex(),
  };
}

/** Tracked resources and shown faults are replaced and never changed, so a shallow copy shares nothing that moves. */
function copyOf(saved: SavedRuntime): SavedRuntime {
  return {
    resources: [...saved.resources],
    blindSpots: saved.blindSpots,
    blindSpotsEventId: saved.blindSpotsEventId,
    lastPodEventId: saved.lastPodEventId,
    podLostAt: saved.podLostAt,
    revision: { ...saved.revision, faults: { ...saved.revision.faults } },
  };
}

export const saveRuntime = (runtime: Runtime): SavedRuntime => copyOf(runtime);

export function restoreRuntime(saved: SavedRuntime, pods: Iterable<TrackedPod>): Runtime {
  const runtime = { ...copyOf(saved), pods: new PodIndex() };
  for (const tracked of pods) runtime.pods.set(tracked);
  return runtime;
}

export function observeResource(runtime: Runtime, resource: ResourceObservation, sighting: Sighting): void {
  const { resources } = runtime;
  const found = resources.findIndex((tracked) => tracked.resource.uid >= resource.uid);
  const index = found < 0 ? resources.length : found;
  const before = resources[index]?.resource.uid === resource.uid ? resources[index] : undefined;
  resources.splice(index, before ? 1 : 0, trackResource(before, resource, sighting));
  noteSighting(runtime.revision, sighting);
}

function noteSighting(revision: RevisionMemory, { snapshot }: Sighting): void {
  revision.watched ||= !snapshot;
  revision.unwatchedPast = !revision.watched;
}

export function removeResource(runtime: Runtime, uid: string): void {
  runtime.resources = runtime.resources.filter(({ resource }) => resource.uid !== uid);
  delete runtime.revision.faults[uid];
}

export function observePod(runtime: Runtime, pod: PodObservation, sighting: Sighting): void {
  const before = runtime.pods.get(pod.uid);
  const tracked = trackPod(before, pod, sighting);
  runtime.pods.set(tracked);
  runtime.lastPodEventId = sighting.eventId;
  const { revision } = runtime;
  noteSighting(revision, sighting);
  const firstReady = pod.ready && (!before?.wasReady || isStranded(before.pod));
  if (firstReady && !tracked.cause) {
    revision.progressAt = Math.max(revision.progressAt, tracked.since);
  }
  const leaves = pod.phase === 'Failed' ? before?.wasReady : pod.terminating;
  if (leaves && !(before && hasLeft(before.pod)))
    runtime.podLostAt = Math.max(runtime.podLostAt, sighting.at);
}

const hasLeft = (pod: PodObservation): boolean => pod.terminating === true || pod.phase === 'Failed';

export function removePod(runtime: Runtime, uid: string, sighting: Sighting): void {
  const tracked = runtime.pods.get(uid);
  const pod = tracked?.pod;
  const { revision } = runtime;
  if (tracked?.pod.ended) revision.thrownOut = withThrownOut(revision.thrownOut ?? [], tracked);
  runtime.pods.delete(uid);
  runtime.lastPodEventId = sighting.eventId;
  if (pod && pod.phase !== 'Failed') runtime.podLostAt = Math.max(runtime.podLostAt, sighting.at);
}

export function setBlindSpots(runtime: Runtime, spots: BlindSpot[], sighting: Sighting): void {
  runtime.blindSpots = spots;
  runtime.blindSpotsEventId = sighting.eventId;
}

/** Forgets what was concluded about the previous revision. The evidence stays. */
export function beginRevision(runtime: Runtime, sighting: Sighting): void {
  const { progressAt } = runtime.revision;
  runtime.revision = sighting.snapshot
    ? { ...newMemory(0, false), progressAt }
    : newMemory(sighting.at, true);
}

/** What a judgement leaves for the next. */
export interface Remembered {
  revision: RevisionMemory;
  settled: SettledPods[];
}

export function remember(runtime: Runtime, { revision, settled }: Remembered): void {
  runtime.revision = revision;
  for (const each of settled) runtime.pods.noteSettled(each);
}

export const resourcesOf = (runtime: Runtime): ResourceObservation[] =>
  runtime.resources.map(({ resource }) => resource);

export const blindSpotsOf = (runtime: Runtime): BlindSpot[] => runtime.blindSpots;
