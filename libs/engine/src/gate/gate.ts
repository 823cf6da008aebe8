import type { Phase } from '#domain/catalogue/vocabulary';
import type { Instant } from '#domain/time';
import type { GatedStatus, Reading, RevisionFacts } from './reading.js';
import { concerns, describeSelector, matches, type Selector, selectsByContent } from './selector.js';

export type Outcome = 'PROVEN' | 'FAILED' | 'SUPERSEDED' | 'WAITING';

export interface Member<Status> {
  id: string;
  /** `EXEMPT` is for a member of a stack that has nothing to prove. */
  outcome: Outcome | 'EXEMPT';
  status: Status | null;
  /** Said in place of the status, where that is not about the awaited revision or is too old to count. */
  remark?: string;
}

export interface GateResult<Status> {
  outcome: Outcome;
  members: Member<Status>[];
  /** What keeps a stack waiting, when no member does. */
  remark?: string;
}

type Verdict = Pick<Member<never>, 'outcome' | 'remark'>;

const PROVEN_PHASES: Phase[] = ['RUNNING', 'SUCCEEDED', 'STOPPED'];
const FAILED_PHASES: Phase[] = ['FAILED', 'DEGRADED'];
const WORK_PHASES: Phase[] = ['ACCEPTED', 'WAITING_FOR_WORKER', 'BUILDING', 'ARTIFACT_READY'];
const WORK_REASONS = ['APPLY_FAILED', 'WORKER_LOST', 'CANCELLED'];
const PRECEDENCE: Outcome[] = ['FAILED', 'SUPERSEDED', 'WAITING', 'PROVEN'];

const waiting = (remark: string): Verdict => ({ outcome: 'WAITING', remark });
const superseded = (remark: string): Verdict => ({ outcome: 'SUPERSEDED', remark });
const NEEDS_VIEW = waiting('waiting for the agent to confirm a view taken after this wait began');

/** Decides a wait from successive reads. It does no I/O, and remembers only which revisions it is waiting for. */
export class Gate {
  readonly #awaited = new Map<string, number>();
  /** The awaited revision, where an intent opened it. No agent can bring that back if the log loses it. */
  readonly #declared = new Map<string, RevisionFacts>();
  readonly #jobs = new Set<string>();

  constructor(
    private readonly selector: Selector,
    /** On the server's clock. A view from before it may predate the apply. */
    private startedAt: Instant,
    private readonly isStack: boolean,
  ) {}

  /** For the first read, and after a step of the clock. A view that is known by then is old, whatever its time. */
  startFrom(at: Instant, readings: Reading[]): void {
    this.startedAt = readings.reduce(
      (latest, { status }) => Math.max(latest, Date.parse(status?.observedAt ?? '') || 0),
      at,
    );
  }

  judge<Status extends GatedStatus>(readings: Reading<Status>[]): GateResult<Status> {
    const members = readings.map((reading) => ({
      id: reading.id,
      status: reading.status,
      ...this.#judgeOne(reading),
    }));
    const outcome = PRECEDENCE.find((wanted) => members.some((found) => found.outcome === wanted));
    if (!outcome) return { outcome: 'WAITING', members, remark: 'the stack has nothing to prove yet' };
    const { selector } = this;
    if (this.isStack && selectsByContent(selector)) {
      const arrived = readings.some(({ revisions }) => revisions[0] && matches(revisions[0], selector));
      // Until the release arrives, the other members speak of the release before it, for good or ill.
      if (!arrived && !members.some((found) => found.outcome === 'SUPERSEDED')) {
        return {
          outcome: 'WAITING',
          members,
          remark: `no deployment of the stack has ${describeSelector(selector)} yet`,
        };
      }
    }
    return { outcome, members };
  }

  #judgeOne({ id, status, revisions }: Reading): Verdict {
    const lost = this.#lostRevision(id, status, revisions);
    if (lost !== null)
      return superseded(`revision ${lost} is gone, as the server was restored to a time before it`);
    if (!status) return this.#judgeGone(id, revisions) ?? waiting('it is not there yet');
    if (status.phase === 'DELETING') {
      return (this.isStack ? null : this.#judgeGone(id, revisions)) ?? { outcome: 'WAITING' };
    }
    if (status.kind === 'Job' && this.#seenSinceStart(status)) this.#jobs.add(id);
    const choice = this.#chooseRevision(status, revisions);
    if (typeof choice !== 'number') return choice;
    const chosen = revisions.find(({ number }) => number === choice);
    if (chosen?.origin === 'DECLARED' && !selectsByContent(this.selector)) this.#declared.set(id, chosen);
    if (status.desiredRevision < choice) return waiting(`revision ${choice} is not there yet`);
    if (status.desiredRevision > choice) {
      return superseded(`revision ${choice} was superseded by revision ${status.desiredRevision}`);
    }
    if (status.reason === 'CANCELLED' || chosen?.outcome === 'CANCELLED') {
      return this.#failureCounts(status) ? superseded(`revision ${choice} was cancelled`) : NEEDS_VIEW;
    }
    if (PROVEN_PHASES.includes(status.phase))
      return this.#seenSinceStart(status) ? { outcome: 'PROVEN' } : NEEDS_VIEW;
    if (FAILED_PHASES.includes(status.phase))
      return this.#failureCounts(status) ? { outcome: 'FAILED' } : NEEDS_VIEW;
    if (this.isStack && status.reason === 'AWAITING_FIRST_RUN' && this.#seenSinceStart(status)) {
      return { outcome: 'EXEMPT', remark: 'not waited for, since its schedule has not come round yet' };
    }
    return { outcome: 'WAITING' };
  }

  /** A log that lost its last events gives their revision numbers out again, to other changes. */
  #lostRevision(id: string, status: GatedStatus | null, revisions: RevisionFacts[]): number | null {
    const declared = this.#declared.get(id);
    if (declared) {
      const same = revisions.find(({ number }) => number === declared.number);
      const lost = same ? same.openedAt !== declared.openedAt : (revisions[0]?.number ?? 0) < declared.number;
      return lost ? declared.number : null;
    }
    const awaited = this.#awaited.get(id);
    if (awaited === undefined || !status || status.desiredRevision >= awaited) return null;
    // A stack's revisions are not read, so it may have been declared.
    if (revisions.length === 0) return awaited;
    // The agent reports a discovered one again, perhaps under a lower number, before it confirms a newer view.
    this.#awaited.delete(id);
    this.startedAt = Math.max(this.startedAt, Date.parse(status.observedAt ?? '') || 0);
    return null;
  }

  /** Null when the awaited revision may still come, as after a delete and a fresh apply. */
  #judgeGone(id: string, revisions: RevisionFacts[]): Verdict | null {
    const awaited = this.selector.revision ?? this.#awaited.get(id);
    const revision = revisions.find(({ number }) => number === awaited);
    if (!revision?.outcome) return null;
    if (!this.#jobs.has(id)) return superseded('it was removed');
    // Kubernetes can clean up a finished Job between two reads.
    if (revision.outcome === 'SUCCEEDED')
      return { outcome: 'PROVEN', remark: 'it completed, and was cleaned up' };
    if (revision.outcome === 'FAILED') return { outcome: 'FAILED', remark: 'it failed, and was cleaned up' };
    return superseded('it was removed');
  }

  #chooseRevision(status: GatedStatus, revisions: RevisionFacts[]): number | Verdict {
    const { selector } = this;
    if (selector.revision !== undefined) return selector.revision;
    if (
      selectsByContent(selector) &&
      (!this.isStack || revisions.some((revision) => concerns(revision, selector)))
    ) {
      return this.#chooseByContent(status, revisions);
    }
    // Before a new view, the wanted revision may still be the one that the apply replaced.
    const current = this.#seenSinceStart(status) || WORK_PHASES.includes(status.phase);
    // A release makes its hook Jobs anew, and a bystander may change while a release is awaited.
    const mayChange = this.isStack && (status.kind === 'Job' || selectsByContent(selector));
    if (current && !mayChange && !this.#awaited.has(status.id))
      this.#awaited.set(status.id, status.desiredRevision);
    return this.#awaited.get(status.id) ?? status.desiredRevision;
  }

  #chooseByContent(status: GatedStatus, revisions: RevisionFacts[]): number | Verdict {
    const match = revisions.find((revision) => matches(revision, this.selector));
    const absent = `revision ${status.desiredRevision} does not have ${describeSelector(this.selector)}; waiting for one that does`;
    if (!match) return waiting(absent);
    if (match.number >= status.desiredRevision) this.#awaited.set(status.id, match.number);
    if (this.#awaited.get(status.id) === match.number || Date.parse(match.openedAt) > this.startedAt)
      return match.number;
    // One that ran its course before this wait may be on its way back, as in a revert.
    if (match.outcome !== 'SUPERSEDED' && match.outcome !== 'CANCELLED') return waiting(absent);
    const final =
      this.#seenSinceStart(status) || (match.origin === 'DECLARED' && status.freshness !== 'FRESH');
    return final ? match.number : NEEDS_VIEW;
  }

  #seenSinceStart({ freshness, observedAt }: GatedStatus): boolean {
    return freshness === 'FRESH' && observedAt !== null && Date.parse(observedAt) > this.startedAt;
  }

  /** An old failure must not fail the fix for it. But a worker's failure needs no agent, and there may be none. */
  #failureCounts(status: GatedStatus): boolean {
    if (this.#seenSinceStart(status)) return true;
    const { stage, reason, freshness } = status;
    const ofWork = stage === 'QUEUE' || stage === 'BUILD' || WORK_REASONS.includes(reason ?? '');
    const named = this.selector.revision !== undefined || this.#awaited.has(status.id);
    if (freshness === 'FRESH') return ofWork && named;
    return ofWork || named || Date.parse(status.since) > this.startedAt;
  }
}
