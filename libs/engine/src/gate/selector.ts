import { CandorError } from '#domain/errors';
import { imageMatches, sameRepository } from '#domain/revisions/images';
import type { RevisionFacts } from './reading.js';

/** Which revision to wait for. With none of these, it is the one that is wanted when the wait begins. */
export interface Selector {
  revision?: number | undefined;
  source?: string | undefined;
  image?: string | undefined;
}

const FULL_COMMIT = /^([0-9a-f]{40}|[0-9a-f]{64})$/;
const SHORTEST_COMMIT_CHARS = 7;

export const selectsByContent = ({ source, image }: Selector): boolean =>
  source !== undefined || image !== undefined;

export function describeSelector({ source, image }: Selector): string {
  return source === undefined ? `image ${image}` : `source ${source}`;
}

export function matches(revision: RevisionFacts, { source, image = '' }: Selector): boolean {
  if (source !== undefined) return revision.source !== null && sameSource(revision.source, source);
  return imagesOf(revision).some((running) => imageMatches(image, running));
}

/** Whether a member of a stack is one that the release changes, unlike the database beside it. */
export function concerns(revision: RevisionFacts, { source, image = '' }: Selector): boolean {
  if (source !== undefined) return revision.source !== null;
  return imagesOf(revision).some((running) => sameRepository(running, image));
}

function sameSource(a: string, b: string): boolean {
  const [short, long] = a.length < b.length ? [a, b] : [b, a];
  return (
    a === b || (FULL_COMMIT.test(long) && short.length >= SHORTEST_COMMIT_CHARS && long.startsWith(short))
  );
}

function imagesOf({ images }: RevisionFacts): string[] {
  if (images) return images;
  throw new CandorError('FORBIDDEN', '--image needs a deployer token, since a viewer may not see images');
}
