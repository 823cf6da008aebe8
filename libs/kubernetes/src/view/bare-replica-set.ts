import type { PodObservation } from '#domain/evidence/pod';
import type { WorkloadObservation } from '#domain/evidence/resource';
import { digest } from '../extract/template.js';

/** Admission may move an image to a mirror, so only its last segment is compared. */
const shortName = (image: string): string => image.slice(image.lastIndexOf('/') + 1);

/** Admission may also add a digest, or put one in the tag's place. */
function isImage(actual: string, wanted: string): boolean {
  const [unpinned] = shortName(actual).split('@');
  const name = shortName(wanted);
  return (
    shortName(actual) === name ||
    unpinned === name ||
    (!name.includes('@') && unpinned === name.split(':')[0])
  );
}

export const keyOfImages = (images: string[]): string =>
  digest([...new Set(images.map(shortName))].sort().join());

/** A ReplicaSet neither replaces nor labels its pods when its template changes. Their images tell them apart. */
export function keyInReplicaSet({ containers }: PodObservation, owner: WorkloadObservation): string {
  const images = containers.map(({ image }) => image);
  const isCurrent =
    owner.generation <= 1 || owner.images.every((wanted) => images.some((actual) => isImage(actual, wanted)));
  return keyOfImages(isCurrent ? owner.images : images);
}
