interface ImageReference {
  repository: string;
  tag: string | undefined;
  digest: string | undefined;
}

/** Fills in what a container runtime would, so that two spellings of one image compare equal. */
function parseImage(image: string): ImageReference {
  const [named = '', digest] = image.split('@');
  const colon = named.lastIndexOf(':');
  const tagged = colon > named.lastIndexOf('/');
  return {
    repository: (tagged ? named.slice(0, colon) : named).replace(
      /^((index\.)?docker\.io\/)?(library\/)?/,
      '',
    ),
    tag: tagged ? named.slice(colon + 1) : digest === undefined ? 'latest' : undefined,
    digest,
  };
}

/** As a container runtime reads it: a first segment is a host only if it looks like one. */
export function registryOf(image: string): string {
  return /^([^/]*[.:][^/]*|localhost)\//.exec(parseImage(image).repository)?.[1] ?? 'Docker Hub';
}

export function sameRepository(one: string, other: string): boolean {
  return parseImage(one).repository === parseImage(other).repository;
}

/** A wanted digest is met by that digest alone, because a tag can move. */
export function imageMatches(wanted: string, actual: string): boolean {
  const [want, have] = [parseImage(wanted), parseImage(actual)];
  if (want.repository !== have.repository) return false;
  return want.digest === undefined ? want.tag === have.tag : want.digest === have.digest;
}

/** Whether the two cannot be one image. A tag and a digest may be, as admission can pin one to the other. */
export function imagesConflict(one: string, other: string): boolean {
  const [first, second] = [parseImage(one), parseImage(other)];
  if (first.repository !== second.repository) return false;
  const part = first.digest !== undefined && second.digest !== undefined ? 'digest' : 'tag';
  return first[part] !== undefined && second[part] !== undefined && first[part] !== second[part];
}

/** The artifact takes the place of any image of its repository. */
export function withArtifact(images: string[], artifact: string): string[] {
  return [artifact, ...images.filter((image) => !sameRepository(image, artifact))];
}

/** Written as a container's image, it marks where the build's artifact goes. */
export const ARTIFACT_PLACEHOLDER = 'candor-artifact';
