import { DEFAULT_DEADLINES } from '#domain/catalogue/deadlines';
import type { DeploymentReport, PodReport } from '#domain/evidence/report';
import { judgeRuntime } from '#domain/rules/judge';
import type { RuntimeVerdict } from '#domain/rules/verdict';
import * as state from '#domain/runtime/runtime';

const throughJson = <T>(value: T): T => JSON.parse(JSON.stringify(value));

/** Drives the runtime rules for one deployment as the fold does, with a clock that the test moves. */
export class JudgedDeployment {
  runtime = state.emptyRuntime();
  verdicts: (RuntimeVerdict & { at: number })[] = [];
  private events = 0;

  /** With `restoring`, the state goes through JSON before every verdict. */
  constructor(
    public now: number,
    private readonly restoring = false,
  ) {}

  get verdict() {
    return this.verdicts[this.verdicts.length - 1];
  }

  /** `PHASE` or `PHASE REASON`, now. */
  get says() {
    return headline(this.verdict);
  }

  /** Each change of headline so far. */
  get story() {
    return this.verdicts.map(headline).filter((line, index, all) => line !== all[index - 1]);
  }

  report(report: Partial<DeploymentReport & PodReport>, snapshot = false) {
    const { runtime } = this;
    const sighting = () => ({ eventId: `event-${++this.events}`, at: this.now, snapshot });
    const known = new Map(state.resourcesOf(runtime).map((resource) => [resource.uid, resource]));
    for (const resource of report.resources ?? []) {
      const before = known.get(resource.uid);
      known.delete(resource.uid);
      if (JSON.stringify(before) === JSON.stringify(resource)) continue;
      const sameTemplate =
        before?.role === 'workload' &&
        'templateHash' in resource &&
        before.templateHash === resource.templateHash;
      if (resource.role === 'workload' && !sameTemplate) state.beginRevision(runtime, sighting());
      state.observeResource(runtime, resource, sighting());
    }
    if (report.resources) {
      for (const uid of known.keys()) state.removeResource(runtime, uid);
      state.setBlindSpots(runtime, report.blindSpots ?? [], sighting());
    }
    for (const pod of report.pods ?? []) state.observePod(runtime, pod, sighting());
    const unlisted = [...runtime.pods.uids()].filter(
      (uid) => report.podUids && !report.podUids.includes(uid),
    );
    for (const uid of [...(report.removedPods ?? []), ...unlisted]) state.removePod(runtime, uid, sighting());
    return this.judge();
  }

  /** Judges at each deadline on the way, as the sweeper would. */
  advanceTo(instant: number) {
    for (
      let due = this.verdict?.nextDeadline;
      due != null && due <= instant;
      due = this.verdict.nextDeadline
    ) {
      this.now = due;
      this.judge();
    }
    this.now = instant;
    return this;
  }

  wait(seconds: number) {
    return this.advanceTo(this.now + seconds * 1000);
  }

  judge() {
    if (this.restoring) {
      const pods = [...this.runtime.pods.values()].reverse();
      this.runtime = state.restoreRuntime(throughJson(state.saveRuntime(this.runtime)), throughJson(pods));
    }
    const before = this.snapshot();
    const { verdict, remembered } = judgeRuntime(this.runtime, {
      now: this.now,
      deadlines: DEFAULT_DEADLINES,
    });
    if (this.snapshot() !== before) throw new Error('A rule changed the runtime that it judged');
    state.remember(this.runtime, remembered);
    this.verdicts.push({ ...verdict, at: this.now });
    return this;
  }

  private snapshot() {
    return JSON.stringify([state.saveRuntime(this.runtime), [...this.runtime.pods.values()]]);
  }
}

const headline = ({ phase, reason }: RuntimeVerdict) => (reason ? `${phase} ${reason}` : phase);
