import type { Reason } from '../messages/reasons.js';
import { type DeploymentIdParts, splitDeploymentId } from '../identifiers.js';
import { advise } from '../messages/advise.js';
import type { Instant } from '../time.js';
import { freshVantage, type Vantage } from './freshness.js';
import type { PodView, Status } from './status.js';
import type { Freshness } from './vocabulary.js';

/** A status as a reader sees it, with the field names of the GraphQL type. */
export interface PresentedStatus
  extends Omit<Status, 'observed' | 'needsCluster' | 'validUntil'>, DeploymentIdParts {
  freshness: Freshness;
  observedAt: Instant | null;
  staleAt: Instant | null;
}

/** The read-time rule: evidence that has aged past its limit proves nothing, whatever it said. */
export function present(stored: Status, vantage: Vantage): PresentedStatus {
  const lapse = stored.removed ? null : lapseOf(stored, vantage);
  const clusterStale = !stored.removed && vantage.clusterSilence !== null;
  const { observed, needsCluster, validUntil, ...status } = lapse ? unknownStatus(stored, lapse) : stored;
  const stale = lapse !== null || clusterStale;
  const limits = [
    observed || needsCluster ? vantage.clusterStaleAt : null,
    vantage.projectorStaleAt,
    validUntil,
  ];
  const ahead = limits.filter((limit): limit is Instant => limit !== null && limit > vantage.now);
  return {
    ...status,
    ...splitDeploymentId(status.id),
    ...(clusterStale && withoutRuntimeProof(status)),
    freshness: !observed ? 'NEVER_OBSERVED' : stale ? 'STALE' : 'FRESH',
    observedAt: observed ? vantage.observedAt : null,
    staleAt: lapse || ahead.length === 0 ? null : Math.min(...ahead),
  };
}

/** The status with its phase withdrawn, for a cause that lies outside the deployment's own evidence. */
export function unknownStatus(status: Status, { reason, since }: { reason: Reason; since: Instant }): Status {
  const verdict = { phase: 'UNKNOWN', stage: 'OBSERVATION', reason } as const;
  const { expectedEvidence, ...advice } = advise(verdict);
  const wasUnknown = status.phase === 'UNKNOWN';
  return {
    ...status,
    ...verdict,
    ...advice,
    since: wasUnknown ? status.since : Math.max(since, status.since),
    lastKnownPhase: wasUnknown ? status.lastKnownPhase : status.phase,
    operator: { ...status.operator, expectedEvidence, deadline: null },
  };
}

export function withoutRuntimeProof({
  resources,
}: Pick<Status, 'resources'>): Pick<Status, 'health' | 'resources'> {
  return { health: 'UNKNOWN', resources: resources.map((resource) => ({ ...resource, ready: null })) };
}

function lapseOf(status: Status, vantage: Vantage): { reason: Reason; since: Instant } | null {
  if (status.needsCluster && vantage.clusterSilence) return vantage.clusterSilence;
  if (vantage.projectorSilence) return vantage.projectorSilence;
  const { validUntil } = status;
  return validUntil !== null && vantage.now > validUntil
    ? { reason: 'LEASE_EXPIRED', since: validUntil }
    : null;
}

export function presentPod(pod: PodView, stale: boolean): PodView & { freshness: Freshness } {
  return stale
    ? { ...pod, phase: 'UNKNOWN', ready: null, freshness: 'STALE' }
    : { ...pod, freshness: 'FRESH' };
}

const iso = (at: Instant | null): string | null => (at === null ? null : new Date(at).toISOString());

/** The JSON that the API would give, for commands that judge with no server. */
export function presentedJson(status: PresentedStatus): Record<string, unknown> {
  const { id, cluster, namespace, name, operator, unaccountedChange: change, ...rest } = status;
  return {
    id,
    cluster,
    namespace,
    name,
    ...rest,
    since: iso(status.since),
    observedAt: iso(status.observedAt),
    staleAt: iso(status.staleAt),
    unaccountedChange: change && { ...change, at: iso(change.at) },
    operator: { ...operator, deadline: iso(operator.deadline), leaseExpiresAt: iso(operator.leaseExpiresAt) },
  };
}

/** The same for evidence that is fresh as of `at`. */
export function toStatusJson(status: Status, at: Instant): Record<string, unknown> {
  return presentedJson(present(status, freshVantage(at)));
}
