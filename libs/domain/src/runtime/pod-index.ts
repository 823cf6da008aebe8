import { addChecksums, checksumOf, subtractChecksum } from '../evidence/checksum.js';
import type { Instant } from '../time.js';
import { isFinished } from './pod-cause.js';
import type { TrackedPod } from './tracked-pod.js';

/** The unfinished pods of one template. */
export interface PodGroup {
  /** Pods that are ready, settled and faultless. Time cannot change that, so they are only counted. */
  settled: number;
  open: Set<TrackedPod>;
}

interface WorkloadPods {
  groups: Map<string, PodGroup>;
  /** What `settled` was counted under. */
  basis?: SettlingBasis;
}

export interface SettlingBasis {
  settleMs: number;
  now: Instant;
}

/** Pods of one workload that a judgement found settled. */
export interface SettledPods {
  workloadUid: string;
  basis: SettlingBasis;
  pods: TrackedPod[];
}

const NO_GROUPS: ReadonlyMap<string, PodGroup> = new Map();

/** A deployment's pods, arranged so that judging costs nothing for the settled ones. */
export class PodIndex {
  private readonly byUid = new Map<string, TrackedPod>();
  private readonly byWorkload = new Map<string, WorkloadPods>();
  private readonly endedByNode = new Set<TrackedPod>();
  /** Null until it is first asked for, as only the projector needs it. */
  private sum: number | null = null;

  get checksum(): number {
    return (this.sum ??= this.values().reduce((sum, { pod }) => addChecksums(sum, checksumOf(pod)), 0));
  }

  get size(): number {
    return this.byUid.size;
  }

  get(uid: string): TrackedPod | undefined {
    return this.byUid.get(uid);
  }

  uids(): MapIterator<string> {
    return this.byUid.keys();
  }

  values(): MapIterator<TrackedPod> {
    return this.byUid.values();
  }

  /** The pods that their node refused or ended, in no certain order. */
  ended(): TrackedPod[] {
    return [...this.endedByNode];
  }

  set(tracked: TrackedPod): void {
    const { uid, workloadUid, templateKey } = tracked.pod;
    this.delete(uid);
    this.byUid.set(uid, tracked);
    if (this.sum !== null) this.sum = addChecksums(this.sum, checksumOf(tracked.pod));
    if (tracked.pod.ended) this.endedByNode.add(tracked);
    if (isFinished(tracked.pod)) return;
    const workload: WorkloadPods = this.byWorkload.get(workloadUid) ?? { groups: new Map() };
    const group = workload.groups.get(templateKey) ?? { settled: 0, open: new Set() };
    group.open.add(tracked);
    workload.groups.set(templateKey, group);
    this.byWorkload.set(workloadUid, workload);
  }

  delete(uid: string): void {
    const tracked = this.byUid.get(uid);
    this.byUid.delete(uid);
    if (!tracked) return;
    if (this.sum !== null) this.sum = subtractChecksum(this.sum, checksumOf(tracked.pod));
    this.endedByNode.delete(tracked);
    if (isFinished(tracked.pod)) return;
    const { workloadUid, templateKey } = tracked.pod;
    const groups = this.byWorkload.get(workloadUid)?.groups;
    const group = groups?.get(templateKey);
    if (!groups || !group) return;
    if (!group.open.delete(tracked)) group.settled -= 1;
    if (group.settled + group.open.size === 0) groups.delete(templateKey);
    if (groups.size === 0) this.byWorkload.delete(workloadUid);
  }

  /** One workload's pods by template. The counts are a cache, which is passed over when its basis no longer holds. */
  groupsOf(workloadUid: string, basis: SettlingBasis): ReadonlyMap<string, Readonly<PodGroup>> {
    const workload = this.byWorkload.get(workloadUid);
    return workload ? this.groupsUnder(workloadUid, workload, basis) : NO_GROUPS;
  }

  noteSettled({ workloadUid, basis, pods }: SettledPods): void {
    const workload = this.byWorkload.get(workloadUid);
    if (!workload) return;
    workload.groups = this.groupsUnder(workloadUid, workload, basis);
    workload.basis = basis;
    for (const tracked of pods) {
      const group = workload.groups.get(tracked.pod.templateKey);
      if (group?.open.delete(tracked)) group.settled += 1;
    }
  }

  private groupsUnder(
    workloadUid: string,
    cached: WorkloadPods,
    { settleMs, now }: SettlingBasis,
  ): Map<string, PodGroup> {
    const { basis, groups } = cached;
    if (!basis || (basis.settleMs === settleMs && basis.now <= now)) return groups;
    const pods = this.values().filter(({ pod }) => pod.workloadUid === workloadUid && !isFinished(pod));
    const byTemplate = Map.groupBy(pods, ({ pod }) => pod.templateKey);
    return new Map([...byTemplate].map(([key, open]) => [key, { settled: 0, open: new Set(open) }]));
  }
}
