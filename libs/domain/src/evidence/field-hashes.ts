import type { Control, WorkloadObservation } from './resource.js';

/** A keyed hash is its key's id, this, and the hash. */
export const KEY_ID_END = ':';

const IMAGE_FIELD = /^(images|(containers|initContainers)\.[^.]+\.image)$/;

/** Whether the field's value is reported anyway. A custom kind reports no images, whatever its fields are called. */
export const isImageField = (field: string, control: Control): boolean =>
  control.type !== 'reported' && IMAGE_FIELD.test(field);

/** The fields that are known to differ. Apart from images, only hashes under one key can be compared. */
export function differingFields(before: WorkloadObservation, after: WorkloadObservation): string[] {
  const sameKey = keyIdOf(before) === keyIdOf(after);
  return Object.keys({ ...before.fieldHashes, ...after.fieldHashes }).filter(
    (field) =>
      (sameKey || isImageField(field, after.control)) &&
      before.fieldHashes[field] !== after.fieldHashes[field],
  );
}

/** Empty for an agent that hashes values with no key, and undefined for one that leaves them out. */
function keyIdOf({ fieldHashes, control }: WorkloadObservation): string | undefined {
  const hash = Object.entries(fieldHashes).find(([field]) => !isImageField(field, control))?.[1];
  return hash?.slice(0, hash.indexOf(KEY_ID_END) + 1);
}
