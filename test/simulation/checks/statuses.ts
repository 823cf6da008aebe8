import type { Advice } from '#domain/catalogue/advise';
import type { RecordedEvent } from '#domain/events/envelope';
import type { Status } from '#domain/status/status';
import { PRIVATE } from '../engine/world.js';
import type { Scene } from '../scene.js';
import { breach } from './breach.js';

/** Checks each status that the fold writes, even one that is replaced before anyone reads it. */
export function checkStatusRow(scene: Scene, status: Status, cause: RecordedEvent): void {
  checkUserText(status);
  checkProvenance(scene, status, cause);
  if (cause.type === 'EvidenceRefused' && status.reason !== 'LEASE_EXPIRED') {
    breach('oldEvidence', `a refused report turned ${status.id} ${status.phase}`);
  }
}

export function checkUserText({ message, nextAction, unknowns }: Advice): void {
  const text = `${message} ${nextAction} ${unknowns}`;
  if (message === '' || text.includes(PRIVATE)) breach('userText', `users are told "${text}"`);
}

function checkProvenance({ ledger }: Scene, status: Status, cause: RecordedEvent): void {
  const { provenance } = status.operator;
  const claim = `${status.phase} of revision ${status.desiredRevision}`;
  const events = provenance.map((id) => ledger.events.get(id));
  if (events.some((event) => event?.stream !== cause.stream || event.version > cause.version)) {
    breach('provenance', `${claim} names an event that is not before it in its stream`);
  }
  const { openedBy, bound } = ledger.of(status).revisions.get(status.desiredRevision);
  if (!provenance.includes(openedBy)) breach('provenance', `${claim} does not name the revision's opening`);
  const names = (test: (data) => boolean) => events.some(({ data }) => test(data));
  if (status.phase === 'RUNNING') {
    const workload = names(({ resource }) => resource?.templateHash === bound);
    const route = names(({ resource }) => resource?.readiness?.state === 'READY');
    if (!bound) breach('green', `${claim}, though nothing in the cluster is bound to that revision`);
    if (!workload || !route) breach('provenance', `${claim} does not name its workload and its ready route`);
  }
  if (status.phase === 'BUILDING' && !events.some(({ type }) => type === 'WorkClaimed')) {
    breach('provenance', `${claim} does not name a claim`);
  }
}
