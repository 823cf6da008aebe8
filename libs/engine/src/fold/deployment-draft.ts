import type { Effects } from '#domain/deployment/effects';
import { evolve } from '#domain/deployment/evolve';
import { keyUsedBy } from '#domain/deployment/held-revisions';
import {
  applyTarget,
  nextDeadlines,
  openWork,
  stateChecksum,
  templateRevisions,
} from '#domain/deployment/queries';
import { saveDeployment, type DeploymentState } from '#domain/deployment/state';
import type { RecordedEvent } from '#domain/events/envelope';
import { subtractChecksum } from '#domain/evidence/checksum';
import { isTransition, leaseExpiryBefore, unfoldableStatus } from '#domain/freshness/transition';
import { splitDeploymentId } from '#domain/identifiers';
import type { Member } from '#domain/incidents/member';
import type { OpenIncidents } from '#domain/incidents/open-incidents';
import { byNumber, type Revision } from '#domain/revisions/revision';
import { viewReadiness } from '#domain/runtime/pod-view';
import { blindSpotsOf } from '#domain/runtime/runtime';
import { servingOf } from '#domain/service-report/serving';
import { RULES_VERSION } from '#domain/status/rules-version';
import type { Status } from '#domain/status/status';
import type { Instant } from '#domain/time';
import type { Task } from '#domain/work/task';
import { stateOfBaseline } from '../baselines/baseline.js';
import type { Restart } from '../baselines/restarts.js';
import type { ClusterDrafts } from './cluster-drafts.js';
import { cutHistoryBack, type Cause, type Changes, type Row } from './rows.js';
import {
  driverRow,
  memberRow,
  nameRow,
  revisionRow,
  taskRow,
  type ProjectedDeployment,
  type StateDocument,
} from './saved-rows.js';
import type { Counted, Tallies } from './tallies.js';

const MAX_CAUSING_EVENTS = 20;
/** Sorts the expiry of a lease before the statuses of the event that revealed it. */
const LEASE_EXPIRY_STEP = -1;

/** One deployment during one batch: it folds events, and remembers which rows they touched. */
export class DeploymentDraft {
  readonly isNew: boolean;
  private readonly statusBefore: Status | null;
  private readonly podsBlindBefore: boolean;
  private readonly pods = new Set<string>();
  /** Held here, as the state may drop one before the batch ends. */
  private readonly revisions = new Set<Revision>();
  private readonly members = new Set<Member>();
  /** With the version of the last event of each. */
  private readonly tasks = new Map<Task, number>();
  private version = 0;
  /** The last history row's status as JSON, to spare serialising it again. */
  private serialized: { status: Status; json: string } | null = null;

  constructor(
    readonly id: string,
    readonly deployment: ProjectedDeployment,
    private readonly changes: Changes,
    private readonly incidents: OpenIncidents,
  ) {
    this.isNew = deployment.state?.version === 0;
    this.statusBefore = deployment.status;
    this.podsBlindBefore = arePodsBlind(deployment.state);
  }

  /** Returns the error if the event cannot be folded. The deployment then reads `UNKNOWN` until a rebuild. */
  fold(event: RecordedEvent): Error | null {
    const { deployment } = this;
    this.version = event.version;
    if (!deployment.state) return null;
    if (deployment.openDecision.push(event.id) > MAX_CAUSING_EVENTS) deployment.openDecision.splice(-2, 1);
    const servingBefore = servingOf(deployment.status);
    try {
      if (event.version !== deployment.state.version + 1 && event.type !== 'StreamErased') {
        throw new Error(`Version ${event.version} follows version ${deployment.state.version}`);
      }
      if (event.recordedAt < deployment.state.lastRecordedAt)
        cutHistoryBack(this.changes, this.id, event.recordedAt);
      this.note(event, evolve(deployment.state, event));
      return null;
    } catch (thrown) {
      const error = thrown instanceof Error ? thrown : new Error(String(thrown));
      deployment.state = null;
      const failed = unfoldableStatus(this.id, deployment.status, event.recordedAt, {
        id: event.id,
        error: error.message,
      });
      this.record(event, event.recordedAt, 0, failed);
      return error;
    } finally {
      if (event.endsDecision) deployment.openDecision = [];
      const serving = servingOf(deployment.status);
      if (serving !== servingBefore)
        this.changes.inserted.serving.push({
          deployment_id: this.id,
          version: event.version,
          at: event.recordedAt,
          serving,
        });
    }
  }

  /** For a draft that has folded nothing. */
  restart({ data: { deployment: baseline, rulesVersion, version } }: Restart): void {
    if (!baseline) return;
    const state = stateOfBaseline(baseline, rulesVersion);
    Object.assign(this.deployment, { state, status: state.status, openDecision: baseline.openDecision });
    this.version = version;
    for (const uid of state.runtime.pods.uids()) this.pods.add(uid);
    for (const revision of state.revisions.values()) this.revisions.add(revision);
    for (const task of state.tasks ?? []) this.tasks.set(task, version);
    for (const member of baseline.members) {
      this.members.add(member);
      this.incidents.restore(member);
    }
    const { inserted } = this.changes;
    inserted.idempotency_keys.push(...baseline.keys);
    inserted.status_history.push(...baseline.history);
    inserted.serving.push(...baseline.serving);
    inserted.tasks.push(...(baseline.backups ?? []));
  }

  /** Adds this deployment's rows to the batch. */
  finish(tallies: Tallies, clusters: ClusterDrafts): void {
    const { id, deployment, changes } = this;
    const { state, status } = deployment;
    const rows = this.isNew ? changes.inserted : changes.upserted;
    const { cluster, namespace } = splitDeploymentId(id);

    const checksum = state ? stateChecksum(state) : 0;
    clusters.addToChecksum(cluster, subtractChecksum(checksum, deployment.checksum));
    deployment.checksum = checksum;

    this.writeWork(cluster);
    rows.deployment_states.push(this.stateRow(cluster));
    const podsBlind = arePodsBlind(state);
    if (status && (status !== this.statusBefore || podsBlind !== this.podsBlindBefore)) {
      rows.deployments.push(this.statusRow({ cluster, namespace }, status, podsBlind));
      if (status.stack !== this.statusBefore?.stack || status.removed !== this.statusBefore.removed)
        rows.names.push(nameRow(status));
      const before = this.statusBefore && counted(this.statusBefore, this.podsBlindBefore);
      tallies.move(cluster, before, counted(status, podsBlind));
    }
    for (const member of this.members) changes.upserted.incident_members.push(memberRow(member));
    if (!state) return;
    for (const [task, version] of this.tasks) rows.tasks.push(taskRow(id, task, version));
    if (state.driver) rows.driver_deployments.push(driverRow(state, state.driver));
    for (const uid of this.pods) {
      const tracked = state.runtime.pods.get(uid);
      if (tracked) {
        const { phase, ready } = viewReadiness(tracked.pod);
        rows.pods.push({
          deployment_id: id,
          uid,
          name: tracked.pod.name,
          phase,
          ready,
          node: tracked.pod.node ?? null,
          tracked: JSON.stringify(tracked),
        });
      } else {
        changes.deleted.pods.push({ deployment_id: id, uid });
      }
    }
    for (const revision of byNumber([...this.revisions]).values()) rows.revisions.push(revisionRow(revision));
  }

  private note(
    event: RecordedEvent,
    { pods, revisions, statuses, changes, task, changedTask }: Effects,
  ): void {
    if (changedTask) this.tasks.set(changedTask, event.version);
    for (const uid of pods) this.pods.add(uid);
    for (const number of revisions) {
      const revision = this.deployment.state?.revisions.get(number);
      if (revision) this.revisions.add(revision);
    }
    const key = keyUsedBy(event);
    if (key)
      this.changes.inserted.idempotency_keys.push({ deployment_id: this.id, version: event.version, ...key });
    if (statuses.length > 0) {
      const expiry = leaseExpiryBefore(this.deployment.status, event.recordedAt);
      if (expiry) this.record(event, expiry.at, LEASE_EXPIRY_STEP, expiry.status);
    }
    statuses.forEach((status, step) => this.record(event, event.recordedAt, step, status));
    const { state, status } = this.deployment;
    if (!state || !status) return;
    if (task) this.record(event, event.recordedAt, statuses.length, status, task);
    if (statuses.length > 0)
      for (const member of this.incidents.note(state, status, event)) this.members.add(member);
    changes.forEach((change, step) =>
      this.changes.inserted.changes.push({
        deployment_id: this.id,
        version: event.version,
        step,
        at: event.recordedAt,
        revision: state.desiredRevision,
        change: JSON.stringify(change),
      }),
    );
  }

  private record(
    event: RecordedEvent,
    at: Instant,
    step: number,
    status: Status,
    task?: Cause['task'],
  ): void {
    const { deployment } = this;
    const previous = deployment.status;
    const transition = task !== undefined || isTransition(previous, status);
    const cause: Cause =
      step === LEASE_EXPIRY_STEP
        ? { actor: { kind: 'SYSTEM', name: 'clock' }, eventIds: status.operator.provenance }
        : { actor: event.actor, eventIds: deployment.openDecision, task };
    this.serialized = { status, json: JSON.stringify(status) };
    deployment.status = status;
    this.changes.inserted.status_history.push({
      deployment_id: this.id,
      at,
      version: event.version,
      step,
      position: event.position,
      rules_version: RULES_VERSION,
      revision: status.desiredRevision,
      phase: status.phase,
      health: status.health,
      previous_phase: previous && !previous.removed ? previous.phase : null,
      previous_health: previous && !previous.removed ? previous.health : null,
      transition,
      cause: transition ? JSON.stringify(cause) : null,
      status: this.serialized.json,
    });
  }

  private writeWork(cluster: string): void {
    const { id, deployment, changes } = this;
    const work = deployment.state ? openWork(deployment.state) : [];
    for (let slot = work.length; slot < deployment.workSlots; slot += 1) {
      changes.deleted.work_items.push({ deployment_id: id, slot });
    }
    deployment.workSlots = work.length;
    work.forEach((item, slot) =>
      changes.upserted.work_items.push({
        deployment_id: id,
        slot,
        cluster,
        revision: item.revision,
        kind: item.kind,
        task: item.task,
        attempt: item.attempt,
        queued_at: item.queuedAt,
        available_at: item.availableAt,
        lease_holder: item.leaseHolder,
        lease_expires_at: item.leaseExpiresAt,
      }),
    );
  }

  private stateRow(cluster: string): Row<'deployment_states'> {
    const { state, openDecision, workSlots, checksum } = this.deployment;
    const due = state && nextDeadlines(state);
    const target = state && applyTarget(state);
    const document: StateDocument = {
      saved: state && saveDeployment(state),
      openDecision,
      workSlots,
      checksum,
    };
    return {
      id: this.id,
      cluster,
      version: this.version,
      work_due: due?.work ?? null,
      runtime_due: due?.runtime ?? null,
      apply_target: target && JSON.stringify(target),
      unfoldable: !state,
      held_revisions: `{${[...(state?.revisions.keys() ?? [])].join()}}`,
      state: JSON.stringify(document),
    };
  }

  private statusRow(
    { cluster, namespace }: { cluster: string; namespace: string },
    status: Status,
    podsBlind: boolean,
  ): Row<'deployments'> {
    const { state } = this.deployment;
    return {
      id: this.id,
      cluster,
      namespace,
      stack: status.stack,
      kind: status.kind,
      phase: status.phase,
      health: status.health,
      removed: status.removed,
      needs_cluster: status.needsCluster,
      should_serve: status.shouldServe ?? false,
      pods_blind: podsBlind,
      valid_until: status.validUntil,
      pods_ready: counted(status, podsBlind).podsReady,
      pods_total: status.podsTotal ?? 0,
      conditions: status.conditions.length > 0 ? JSON.stringify(status.conditions) : null,
      template_revisions: JSON.stringify(state ? templateRevisions(state) : {}),
      status: this.serialized?.status === status ? this.serialized.json : JSON.stringify(status),
    };
  }
}

const counted = (status: Status, podsBlind: boolean): Counted => ({
  status,
  podsReady: podsBlind ? 0 : (status.podsReady ?? 0),
});

function arePodsBlind(state: DeploymentState | null): boolean {
  return (
    !state || blindSpotsOf(state.runtime).some(({ kind, cause }) => kind === 'Pod' || cause === 'NOT_WATCHED')
  );
}
