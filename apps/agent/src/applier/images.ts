import { ARTIFACT_PLACEHOLDER } from '#domain/revisions/images';
import { ApplyRefusal } from './errors.js';
import { isRecord, type KubeObject } from './objects.js';

interface Container {
  image: string;
}

/** Finds containers at any depth, so that CronJobs and custom workloads need no rule of their own. */
function containersIn(value: unknown): Container[] {
  if (Array.isArray(value)) return value.flatMap(containersIn);
  if (!isRecord(value)) return [];
  return Object.entries(value).flatMap(([key, child]) =>
    (key === 'containers' || key === 'initContainers') && Array.isArray(child)
      ? child.filter((item): item is Container => isRecord(item) && typeof item.image === 'string')
      : containersIn(child),
  );
}

export const imagesOf = (object: KubeObject): string[] => [
  ...new Set(containersIn(object.spec).map(({ image }) => image)),
];

/** An image without its tag and digest. A colon before the last slash is a registry's port. */
const repositoryOf = (image: string): string => image.replace(/@.*$/, '').replace(/:[^/]*$/, '');

/** Changes `objects` in place, by the rule in docs/applier.md. */
export function setImages(objects: KubeObject[], artifact: string | null, images: string[]): void {
  const containers = objects.flatMap((object) => containersIn(object.spec));
  const marked = containers.filter(({ image }) => image === ARTIFACT_PLACEHOLDER);

  for (const container of containers) {
    if (images.includes(container.image)) continue;
    const named = images.filter((image) => image !== artifact && sameRepository(image, container.image));
    if (named.length === 1) container.image = named[0] ?? container.image;
  }

  // With no build, an intent's one image stands in for the artifact, unless it has found its place already.
  const placed = containers.some(({ image }) => image === images[0]);
  const main = artifact ?? (images.length === 1 && (marked.length > 0 || !placed) ? images[0] : undefined);
  if (main !== undefined) {
    for (const container of marked.length > 0 ? marked : placesFor(main, containers)) container.image = main;
  } else if (marked.length > 0) {
    throw new ApplyRefusal(
      'USER',
      `The manifests use the image ${ARTIFACT_PLACEHOLDER}, but the revision has no build and does not name exactly one image.`,
    );
  }
}

const sameRepository = (one: string, other: string): boolean => repositoryOf(one) === repositoryOf(other);

function placesFor(image: string, containers: Container[]): Container[] {
  const related = containers.filter((container) => sameRepository(container.image, image));
  if (related.length > 0) return related;
  if (new Set(containers.map((container) => container.image)).size === 1) return containers;
  throw new ApplyRefusal(
    'USER',
    `It is not clear which container should run ${image}. Write "image: ${ARTIFACT_PLACEHOLDER}" where it belongs.`,
  );
}
