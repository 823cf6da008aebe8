import { checksumOf, formatChecksum } from '../evidence/checksum.js';
import type { WorkloadObservation } from '../evidence/resource.js';
import type { Revision } from './revision.js';

type Content = Pick<Revision, 'number' | 'manifestsHash' | 'images' | 'source'>;

/** Tells a revision from another with its number, which a log that lost its last events can give out. */
export function contentId({ number, manifestsHash, images, source }: Content): string {
  return `${number}-${formatChecksum(checksumOf([manifestsHash, images, source]))}`;
}

/** Null where the workload does not say. Another tool that applies after the applier leaves an earlier number's id. */
export function hasContentOf({ declaredContent }: WorkloadObservation, revision: Content): boolean | null {
  return declaredContent?.startsWith(`${revision.number}-`) ? declaredContent === contentId(revision) : null;
}
