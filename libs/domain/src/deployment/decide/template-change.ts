import { differingFields } from '../../evidence/field-hashes.js';
import type { WorkloadObservation } from '../../evidence/resource.js';
import { findByName } from '../../revisions/workloads.js';
import type { TemplateChange } from '../facts.js';

export const imagesOf = (workloads: WorkloadObservation[]): string[] => [
  ...new Set(workloads.flatMap(({ images }) => images)),
];

export function changeOf(known: WorkloadObservation[], changed: WorkloadObservation[]): TemplateChange {
  const fields = changed.flatMap((workload) => {
    const before = findByName(known, workload);
    return before ? differingFields(before, workload) : [];
  });
  const manager = changed.find((workload) => workload.manager !== undefined)?.manager;
  return {
    images: imagesOf(changed),
    fields: [...new Set(fields)].sort(),
    ...(manager !== undefined && { manager }),
  };
}
