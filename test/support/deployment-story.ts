import { DEFAULT_DEADLINES } from '#domain/catalogue/deadlines';
import type { WorkKind } from '#domain/catalogue/vocabulary';
import { decideIntent, decideTask, type Intent, type TaskIntent } from '#domain/deployment/decide/intent';
import { type Claim, decideClaim, decideProgress, decideRenewal } from '#domain/deployment/decide/lease';
import { decideGone, decideReport } from '#domain/deployment/decide/report';
import { decideSweep } from '#domain/deployment/decide/sweep';
import { evolve } from '#domain/deployment/evolve';
import type { DeploymentFact } from '#domain/deployment/facts';
import { nextDeadlines } from '#domain/deployment/queries';
import { type DeploymentState, emptyDeployment } from '#domain/deployment/state';
import type { DeploymentReport } from '#domain/evidence/report';
import { freshAt } from '#domain/freshness/freshness';
import { present } from '#domain/freshness/present';
import type { Outcome, WorkReport } from '#domain/work/facts';
import type { WorkersAlive } from '#domain/work/queue';
import { type AppOptions, healthyReport } from './observations.js';

type Lease = { revision: number; lease: number; secretHash: string };

/** Drives one deployment's decisions and fold as the server does, with a clock that the test moves. */
export class DeploymentStory {
  readonly state = emptyDeployment('prod/shop/web');
  readonly facts: DeploymentFact[] = [];
  /** Each phase that it has passed through. */
  readonly phases: string[] = [];
  readonly taskNotes: string[] = [];
  now = Date.UTC(2030, 0, 1);
  workersAlive = false;
  agentAlive = true;
  private sequence = 0;
  private readonly alive: WorkersAlive = () => this.workersAlive;

  /** Revision 1 was discovered, and runs. */
  static running(options: AppOptions = {}) {
    return new DeploymentStory().runs(options);
  }

  get status() {
    return present(this.state.status!, freshAt(this.now));
  }

  /** Such as `2 FAILED BUILD_FAILED`. */
  get says() {
    const { desiredRevision, phase, reason } = this.status;
    return [desiredRevision, phase, reason].filter(Boolean).join(' ');
  }

  revision(number: number) {
    return this.state.revisions.get(number)!;
  }

  /** The types of the facts that `act` appends. */
  appendedBy(act: () => unknown) {
    const before = this.facts.length;
    act();
    return this.facts.slice(before).map(({ type }) => type);
  }

  decide<Result>(
    decision: (state: DeploymentState, alive: WorkersAlive) => { facts: DeploymentFact[]; result: Result },
  ) {
    const { facts, result } = decision(this.state, this.alive);
    this.append(facts);
    return result;
  }

  intend(intent: Partial<Intent> = {}) {
    const defaults = { work: [], images: [], retrySafe: true, deadlines: DEFAULT_DEADLINES };
    return this.decide((state, alive) => decideIntent(state, { ...defaults, ...intent }, alive));
  }

  requestTask(task: string, intent: Partial<TaskIntent> = {}) {
    const defaults = { task, images: [], retrySafe: false, deadlines: DEFAULT_DEADLINES };
    return this.decide((state, alive) => decideTask(state, { ...defaults, ...intent }, alive));
  }

  /** Null when there is nothing to claim. */
  claim(kind: WorkKind, claim: Partial<Claim> = {}) {
    const secretHash = `secret-${this.facts.length}`;
    const asked = { kind, worker: 'a', leaseMs: 30_000, secretHash, ...claim };
    const grant = this.decide((state) => decideClaim(state, asked, this.now));
    return (grant && { ...grant, secretHash })!;
  }

  renew(lease: Lease) {
    return this.decide((state) => decideRenewal(state, lease, this.now));
  }

  finish(lease: Lease, outcome: Outcome = 'SUCCEEDED', report: WorkReport = {}) {
    return this.decide((state, workersAlive) =>
      decideProgress(state, lease, { outcome, ...report }, { now: this.now, workersAlive }),
    );
  }

  observe(report: DeploymentReport) {
    this.append(decideReport(this.state, report, this.reportContext()));
    return this;
  }

  /** The cluster holds this app, for long enough to settle. */
  runs(options: AppOptions = {}) {
    return this.observe(healthyReport(options)).wait(20);
  }

  vanish() {
    this.append(decideGone(this.state, this.reportContext()));
    return this;
  }

  /** Sweeps at each deadline on the way. */
  wait(seconds: number) {
    const end = this.now + seconds * 1000;
    for (let due = this.nextDue(); due <= end; due = this.nextDue()) {
      const now = (this.now = Math.max(this.now, due));
      const confirmedAt = this.agentAlive ? now : null;
      const facts = decideSweep(this.state, { now, confirmedAt, workersAlive: this.alive });
      if (facts.length === 0) throw new Error('A deadline is due, and the sweeper decides nothing');
      this.append(facts);
    }
    this.now = end;
    return this;
  }

  private nextDue() {
    const { work, runtime } = nextDeadlines(this.state);
    return Math.min(work ?? Infinity, (this.agentAlive ? runtime : null) ?? Infinity);
  }

  private reportContext() {
    const sequence = ++this.sequence;
    return { epoch: 1, sequence, snapshot: false, now: this.now, deadlines: DEFAULT_DEADLINES };
  }

  private append(facts: DeploymentFact[]) {
    for (const [index, fact] of facts.entries()) {
      const version = this.facts.push(fact);
      const { statuses, task } = evolve(this.state, {
        ...JSON.parse(JSON.stringify(fact)),
        id: `event-${version}`,
        stream: this.state.id,
        version,
        position: String(version),
        recordedAt: this.now,
        occurredAt: this.now,
        actor: { kind: 'USER', name: 'test' },
        correlationId: 'story',
        endsDecision: index === facts.length - 1,
      });
      for (const { phase } of statuses) if (phase !== this.phases.at(-1)) this.phases.push(phase);
      if (task) this.taskNotes.push(`${task.name} ${task.state}`);
    }
  }
}

/** The refusal's code and field, or null if `act` went through. */
export function refusalOf(act: () => unknown) {
  try {
    act();
    return null;
  } catch (error) {
    const { code, details } = error as { code?: string; details: { field: string } };
    if (!code) throw error;
    return `${code} ${details.field}`;
  }
}
