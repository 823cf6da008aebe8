import type { PodObservation } from '#domain/observations/pod';
import type { BlindSpot, DeploymentReport, PodReport } from '#domain/observations/report';
import { type PodEntry, scoped, type WorkloadEntry } from '../projection/entries.js';
import { digest } from '../projection/template.js';
import type { Indexes } from './indexes.js';
import { byUid } from './multi-map.js';
import { claimedName, type Membership } from './naming.js';
import { observeDeployment } from './observe-deployment.js';
import { observePod } from './observe-pod.js';

export interface Changes {
  deployments: DeploymentReport[];
  pods: PodReport[];
  /** As `namespace/name`. */
  removed: string[];
}

interface Reported {
  namespace: string;
  name: string;
  workloadUids: string[];
  digest: string;
  gone?: boolean;
}

/** Remembers a digest of what was last reported, and reports only what differs from it. */
export class Reporter {
  private readonly byClaimedName = new Map<string, Reported[]>();
  private readonly pods = new Map<string, { home: Reported; digest: string }>();

  constructor(
    private readonly indexes: Indexes,
    private readonly findPod: (uid: string) => PodEntry | undefined,
    private readonly unseenIn: (namespace: string) => BlindSpot[],
  ) {}

  *snapshot(): Generator<DeploymentReport> {
    const { naming, touchedNames, touchedPods } = this.indexes;
    for (const memory of [this.byClaimedName, this.pods, touchedNames, touchedPods]) memory.clear();
    for (const claimed of naming.claimedNames()) yield* this.review(claimed, []).values();
  }

  takeChanges(): Changes {
    const { touchedNames, touchedPods } = this.indexes;
    const removed: string[] = [];
    const deployments = new Map([...touchedNames].flatMap((claimed) => [...this.review(claimed, removed)]));
    const podReports = new Map<Reported, PodReport>();
    const reportFor = (home: Reported): PodReport => {
      const report = deployments.get(home) ??
        podReports.get(home) ?? { namespace: home.namespace, name: home.name };
      if (!deployments.has(home)) podReports.set(home, report);
      return report;
    };
    for (const uid of touchedPods) this.reviewPod(uid, reportFor);
    touchedNames.clear();
    touchedPods.clear();
    return { deployments: [...deployments.values()], pods: [...podReports.values()], removed };
  }

  forget(namespace: string, name: string): void {
    const claimed = scoped(namespace, name.replace(/~.*/, ''));
    const home = this.byClaimedName.get(claimed)?.find((each) => each.name === name);
    if (home) home.workloadUids = [];
    this.indexes.touchedNames.add(claimed);
  }

  private review(claimed: string, removed: string[]): Map<Reported, DeploymentReport> {
    const before = this.byClaimedName.get(claimed) ?? [];
    const reports = new Map<Reported, DeploymentReport>();
    const after = this.indexes.naming.deploymentsOf(claimed).map((membership) => {
      const { namespace, name } = membership;
      const home = before.find((each) => each.name === name) ?? {
        namespace,
        name,
        workloadUids: [],
        digest: '',
      };
      const report = this.reviewDeployment(membership, home);
      if (report) reports.set(home, report);
      return home;
    });
    for (const home of before.filter((each) => !after.includes(each))) {
      home.gone = true;
      removed.push(scoped(home.namespace, home.name));
    }
    if (after.length > 0) this.byClaimedName.set(claimed, after);
    else this.byClaimedName.delete(claimed);
    return reports;
  }

  /** When its workloads change, the report carries every pod, as any of them may have moved. */
  private reviewDeployment(membership: Membership, home: Reported): DeploymentReport | undefined {
    const { namespace, name, workloads } = membership;
    const report = {
      namespace,
      name,
      ...observeDeployment(membership, this.indexes, this.unseenIn(namespace)),
    };
    const workloadUids = workloads.map(({ uid }) => uid);
    const regrouped = workloadUids.join() !== home.workloadUids.join();
    const { digest: before } = home;
    Object.assign(home, { workloadUids, digest: digest(JSON.stringify(report)) });
    if (!regrouped) return home.digest === before ? undefined : report;
    const pods = workloads.flatMap((workload) => this.allPods(workload, home)).sort(byUid);
    return { ...report, pods, podUids: pods.map(({ uid }) => uid) };
  }

  private allPods(workload: WorkloadEntry, home: Reported): PodObservation[] {
    return this.indexes.owners.podsOf(workload.uid).map((entry) => {
      const pod = observePod(entry, workload, this.indexes);
      this.pods.set(pod.uid, { home, digest: digest(JSON.stringify(pod)) });
      return pod;
    });
  }

  private reviewPod(uid: string, reportFor: (home: Reported) => PodReport): void {
    const entry = this.findPod(uid);
    const root = entry && this.indexes.owners.rootOf(entry.ownerUid);
    const home =
      root &&
      this.byClaimedName.get(claimedName(root))?.find(({ workloadUids }) => workloadUids.includes(root.uid));
    const before = this.pods.get(uid);
    if (before && before.home !== home) {
      this.pods.delete(uid);
      if (!before.home.gone) (reportFor(before.home).removedPods ??= []).push(uid);
    }
    if (!entry || !root || !home) return;
    const pod = observePod(entry, root, this.indexes);
    const after = { home, digest: digest(JSON.stringify(pod)) };
    if (before?.home === home && before.digest === after.digest) return;
    this.pods.set(uid, after);
    (reportFor(home).pods ??= []).push(pod);
  }
}
