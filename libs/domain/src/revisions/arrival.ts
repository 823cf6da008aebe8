import type { WorkloadObservation } from '../evidence/resource.js';
import { imageMatches, sameRepository } from './images.js';
import type { Revision } from './revision.js';
import { findByName, runsOnce, sameTemplate } from './workloads.js';

/**
 * Whether the cluster's current templates are the revision's, so that the runtime's verdict speaks for it.
 * One binding is not enough: a deployment can have several workloads, and they change one by one.
 */
export function hasArrived(revision: Revision, workloads: WorkloadObservation[]): boolean {
  if (workloads.length === 0) return false;
  if (revision.origin === 'DISCOVERED') return true;

  const succeeded = revision.outcome === 'SUCCEEDED';
  let present = 0;
  for (const binding of revision.bindings) {
    const workload = findByName(workloads, binding);
    if (workload && !sameTemplate(binding, workload)) return false;
    if (workload) present += 1;
    else if (revision.manifestsHash !== null && !runsOnce(binding)) return false;
  }
  if (succeeded) return true;
  if (present === 0) return false;
  const unbound = workloads.filter(
    (workload) => !runsOnce(workload) && !findByName(revision.bindings, workload),
  );
  if (unbound.some((workload) => lagsBehind(revision, workload))) return false;
  return revision.bindings.some(({ by }) => by !== 'IMAGES') || holdsAll(revision.images, workloads);
}

export function holdsAll(images: string[], workloads: WorkloadObservation[]): boolean {
  return images.every((image) => workloads.some((workload) => holds(workload, image)));
}

export function holds(workload: WorkloadObservation, image: string): boolean {
  return workload.images.some((actual) => imageMatches(image, actual));
}

/** Whether a workload that the revision has not bound shows that it is still to be changed or pruned. */
function lagsBehind(revision: Revision, workload: WorkloadObservation): boolean {
  const target = findByName(revision.templates, workload);
  if (target && target.templateHash !== workload.templateHash) return true;
  return revision.bindings.some(({ by }) => {
    if (by === 'ANNOTATION') return workload.declaredRevision !== undefined;
    if (by === 'SOURCE') return (workload.declaredSource ?? revision.source) !== revision.source;
    return by === 'IMAGES' && workload.images.some((actual) => isOtherVersion(revision.images, actual));
  });
}

function isOtherVersion(wanted: string[], actual: string): boolean {
  return (
    wanted.some((image) => sameRepository(image, actual)) &&
    !wanted.some((image) => imageMatches(image, actual))
  );
}
